"""``browse --urls FILE``: read a list of URLs, and print a line of JSON for each."""

import shlex
import signal
import sys
from collections import Counter
from contextlib import closing

from django.core.management.base import CommandError

from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.exit_statuses import Exit
from django_browser_ops.management.browsing.flags import Flags
from django_browser_ops.management.browsing.inputs import STDIN, Line, read_urls
from django_browser_ops.management.browsing.list_reader import ListReader
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.console import on_signals
from django_browser_ops.values.result import Result


def browse_list(flags: Flags, output: Output) -> None:
    source = _source(flags)
    reader = ListReader(flags)
    lines = read_urls(source)
    same_run = f"--run {shlex.quote(flags.run)}"
    output.note(f"Reading {len(lines):,} {'URL' if len(lines) == 1 else 'URLs'} as {same_run}")
    outcomes = _write_records(reader, lines, flags, output)
    if outcomes.total() < len(lines):
        done = f"Interrupted after {outcomes.total():,} of {len(lines):,}."
        raise CommandError(f"{done} To go on, use {same_run}", returncode=Exit.INTERRUPTED)
    summary = ", ".join(f"{count:,} {status}" for status, count in outcomes.most_common())
    if outcomes["error"] or outcomes["unknown"]:
        raise CommandError(f"Not every URL was read: {summary}.", returncode=Exit.FAILED)
    output.note(f"Done: {summary}.")


def _source(flags: Flags) -> str:
    if flags.files:
        raise InvalidInput(f"--{next(iter(flags.files))} takes one URL, not a list.")
    if flags.urls is None and sys.stdin.isatty():
        raise InvalidInput("Give a URL, or a list of them with --urls FILE.")
    source = STDIN if flags.urls is None else flags.urls
    if source == flags.schema == STDIN:
        raise InvalidInput("Standard input can give the list or the schema, not both.")
    return source


def _write_records(
    reader: ListReader, lines: list[Line], flags: Flags, output: Output
) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    with output.progress() as bar:
        task = bar.add_task("Reading", total=len(lines))

        def interrupt() -> None:
            reader.interrupt()
            bar.update(task, description="Stopping (Ctrl-C again aborts)")

        records = reader.records(lines, on_progress=lambda done: bar.update(task, completed=done))
        with on_signals(interrupt, signal.SIGINT, signal.SIGTERM), closing(records):
            for record in records:
                if flags.chunks:
                    has_data = record["data"] is not None
                    record["chunks"] = flags.chunks_of(Result.from_dict(record)) if has_data else []
                output.json(record)
                warned = record["warnings"] and not record["error"]
                outcomes[record["status"] + (" with warnings" if warned else "")] += 1
    return outcomes
