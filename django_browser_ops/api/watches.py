"""The public calls that start and cancel a watch."""

from datetime import timedelta
from typing import Any, Required, Unpack
from uuid import UUID

from asgiref.sync import sync_to_async

from django_browser_ops.api.crawls import JobArguments, cancel_crawl, job_fields
from django_browser_ops.api.ownership import of_actor
from django_browser_ops.api.twins import documents_arguments_of
from django_browser_ops.crawling import watching
from django_browser_ops.db.transactions import short_transaction
from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import Watch
from django_browser_ops.values.arguments import parse_seconds
from django_browser_ops.values.text import check_text

SHORTEST_INTERVAL = 0.1
LONGEST_INTERVAL = 366 * 86_400
MAX_KEY_LENGTH = 255
MAX_SITE_PAGES = 10_000
"""The default of ``max_pages`` for a site, since a check that reaches it fails."""


class WatchArguments(JobArguments, total=False):
    """The keyword arguments of ``watch``."""

    url: Required[str]
    every: Required[float | timedelta]
    key: str | None


def watch(**arguments: Unpack[WatchArguments]) -> Watch:
    """Have the workers read a page again and again, and return the ``Watch`` at once.

    Each real change becomes one of ``watch.changes``, and is sent with ``signals.watch_changed``.
    Each check takes the further arguments of ``enqueue``, except ``max_age``::

        watch(actor_id="user:7", run_id="prices", url=url, schema=Product, every=3600)

    Args:
        actor_id: Who asks, in your own words. Required.
        run_id: Your name for the larger piece of work that this belongs to. Required.
        url: The page. Required.
        every: The time between checks, as seconds or a ``timedelta``. The first check is due at
            once. Required.
        key: The property that identifies a list's items, such as ``"sku"``.
        follow: ``"next"`` makes each check cover a listing's next pages too. With ``"site"`` it
            covers the site, reads only what has changed, and finds a change for each page.
        max_pages: The most pages in one check, as for ``crawl``. For a site the default is 10,000.
        max_depth: As for ``crawl``.
        include: As for ``crawl``.
        exclude: As for ``crawl``.
        delay: As for ``crawl``.
        robots: Whether to obey robots.txt. The default is to, only if the watch follows links.
        retries: As for ``crawl``, but the default is 0, since the next check tries again.
        idempotency_key: A later call with this actor and key gets the same watch.
        kind: ``"inspect"`` watches the markdown. ``"extract"``, which is the default if ``schema``
            is given, watches the data.

    Raises:
        InvalidInput: An argument is wrong, or the key is that of a cancelled watch.
        NotAuthorized: The key belongs to another run or request.
    """
    given: dict[str, Any] = dict(arguments)
    if given.pop("max_age", None) is not None:
        raise InvalidInput("A watch takes no max_age, since each check must read the page anew.")
    every = parse_seconds(
        "every", given.pop("every", None), lowest=SHORTEST_INTERVAL, highest=LONGEST_INTERVAL
    )
    key = _parse_key(given.pop("key", None), has_schema=given.get("schema") is not None)
    defaults = {"url": None, "robots": given.get("follow") is not None, "retries": 0}
    job, former = Watch(every=every, key=key, **job_fields(defaults | given, every, key)), None
    if job.is_of_a_site and "max_pages" not in given:
        former = job.digest  # The key may be from a release that had a crawl's default.
        fields = job_fields(defaults | given | {"max_pages": MAX_SITE_PAGES}, every, key)
        job = Watch(every=every, key=key, **fields)
    job = watching.start_watch(job, former_digest=former)
    if job.cancelled_at:
        raise InvalidInput(
            f"idempotency_key belongs to the watch {job.pk}, which was cancelled and watches "
            "nothing. Pass a new key to watch the page again."
        )
    return job


def cancel_watch(watch_id: UUID | str, *, actor_id: str) -> Watch:
    """End a watch, and return it. It keeps its changes.

    Args:
        watch_id: The watch's ``id``.
        actor_id: Its actor. Another actor's watch, or a missing one, is ``NotAuthorized``.
    """
    with short_transaction():
        job = of_actor(Watch, watch_id, actor_id)
        watching.cancel_watch(job.pk)
        job.refresh_from_db()
        if job.running_check:
            cancel_crawl(job.running_check, actor_id=actor_id)
    return job


@documents_arguments_of(watch)
async def awatch(**arguments: Unpack[WatchArguments]) -> Watch:
    """Start a watch, as ``watch`` does, from async code.

    Each check takes the further arguments of ``enqueue``, except ``max_age``.
    """
    return await sync_to_async(watch)(**arguments)


def _parse_key(key: object, *, has_schema: bool) -> str:
    if key is None:
        return ""
    if not has_schema:
        raise InvalidInput("key names a property of a list's items, so it needs a schema.")
    return check_text("key", key, max_length=MAX_KEY_LENGTH)
