"""``browserops search``: prints the best passages of a crawl or a watch."""

from dataclasses import asdict
from textwrap import indent
from typing import Any
from uuid import UUID

from django.core.management.base import CommandError, CommandParser
from django.db.models import Q

from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.search.indexing import complete, is_indexed
from django_browser_ops.search.passages import body_of
from django_browser_ops.search.searching import check_search, search, source_of
from django_browser_ops.values.urls import complete_url


def add_arguments(parser: CommandParser) -> None:
    parser.add_argument("pages", help="The id of a crawl or a watch, or the URL that it starts at.")
    parser.add_argument("query", nargs="+", help="A question, or a few words.")
    parser.add_argument("--actor", default="terminal", help="Whose (default: terminal).")
    parser.add_argument("--limit", type=int, default=5, help="The most passages (default: 5).")
    parser.add_argument("--json", action="store_true", help="Print a line of JSON for each.")


def print_passages(options: dict[str, Any], output: Output) -> None:
    job, query = _job(options["pages"], options["actor"]), " ".join(options["query"])
    check_search(job, query, options["limit"])
    if (source := source_of(job)) is None:
        raise CommandError("The watch has no good check yet.")
    if isinstance(source, Crawl) and not source.finished_at:
        output.note("The crawl is still running. The pages so far are searched.")
    elif not is_indexed(source):
        output.note("Indexing the pages first. If you stop this, it goes on from there next time.")
        complete(source, here=True, timeout=None)
    if not (passages := search(source, query, options["limit"]).passages):
        raise CommandError("No passage matches.")
    for passage in passages:
        if options["json"]:
            output.json(asdict(passage))
        else:
            headings, body = " > ".join(passage.headings), indent(body_of(passage), "    ")
            output.text(f"{headings}\n{passage.url}\n\n{body}\n\n".lstrip())


def _job(name: str, actor_id: str) -> Crawl | Watch:
    """Return the actor's crawl or watch with this id, or the newest that starts at this URL."""
    try:
        is_named = Q(pk=UUID(name.strip()))
    except ValueError:
        url = complete_url(name.strip()).removesuffix("/")
        is_named = Q(url__in=[url, f"{url}/"])
    kinds = (Crawl.objects.filter(watch=None), Watch.objects.all())
    newest = (
        rows.filter(is_named, actor_id=actor_id).order_by("created_at").last() for rows in kinds
    )
    if not (jobs := [job for job in newest if job]):
        raise InvalidInput(
            f"The actor {actor_id!r} has no crawl or watch {name!r:.200}. See --actor."
        )
    return max(jobs, key=lambda job: job.created_at)
