"""Writing a crawl's results to a folder, a file or standard output."""

import contextlib
import os
from typing import Any
from uuid import UUID

from django_browser_ops.api import exports
from django_browser_ops.api.crawls import parse_crawl
from django_browser_ops.api.earlier_crawls import earlier_crawl
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.crawls.flags import FOLDER, CrawlFlags
from django_browser_ops.management.crawls.folder import Folder
from django_browser_ops.management.crawls.manifest import Manifest
from django_browser_ops.models import Crawl


def check_destination(flags: CrawlFlags) -> None:
    """Refuse a place that cannot be written, before any page is read."""
    if (out := flags.out) is None:
        return
    is_folder = flags.format == FOLDER
    if out.exists() and out.is_dir() != is_folder:
        raise InvalidInput(f"--out: {out} is {'not ' if is_folder else ''}a folder.")
    nearest = next(each for each in (out, *out.absolute().parents) if each.exists())
    if not os.access(nearest, os.W_OK) or not (nearest == out or nearest.is_dir()):
        raise InvalidInput(f"--out: {out} cannot be written.")


def with_since(arguments: dict[str, Any], flags: CrawlFlags) -> dict[str, Any]:
    """Add the id of the crawl that ``--since`` names, or else that last wrote the folder."""
    written = Manifest(flags.out).crawls.values() if flags.out and flags.format == FOLDER else ()
    if "since" in arguments:
        since = _named_crawl(arguments["since"], flags.actor)
        # Such a crawl would be written again, and nothing read.
        if Crawl.objects.filter(actor_id=flags.actor, run_id=flags.run).exclude(since_id=since):
            raise InvalidInput(f"--run {flags.run!r} names a crawl already. Give a new name.")
        return arguments | {"since": since}
    if written:
        job, starts = parse_crawl(dict(arguments))
        for pk in written:
            with contextlib.suppress(InvalidInput, NotAuthorized):  # Another request, or pruned.
                return arguments | {"since": earlier_crawl(pk, job, starts).pk}
    return arguments


def _named_crawl(name: str, actor_id: str) -> UUID:
    """Return the id of the actor's last ended crawl with this run, or with this id."""
    own = Crawl.objects.filter(actor_id=actor_id, watch=None)
    found = own.filter(run_id=name).exclude(finished_at=None).order_by("created_at").last()
    with contextlib.suppress(ValueError):
        found = found or own.filter(pk=UUID(name)).first()
    if found is None:
        raise InvalidInput(f"--since: no ended crawl of {actor_id!r} has the run or id {name!r}.")
    return found.pk


def write_results(job: Crawl, flags: CrawlFlags, output: Output) -> None:
    if flags.out is None and flags.format == "jsonl":
        for record in exports.records(job):
            output.json(record)
    elif flags.out is None:
        for line in exports.csv_lines(job):
            output.text(line.removesuffix("\r\n"))
    elif flags.format == FOLDER:
        Folder(flags.out, job).update()
    else:
        flags.out.parent.mkdir(parents=True, exist_ok=True)
        with flags.out.open("w", encoding="utf-8", newline="") as file:
            file.writelines(exports.FORMATS[flags.format](job))
