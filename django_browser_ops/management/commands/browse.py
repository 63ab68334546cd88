import json
import re
import signal
import sys
from collections import Counter
from enum import IntEnum
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from django_browser_ops.errors import InvalidInput
from django_browser_ops.inline import perform_inline
from django_browser_ops.lifecycle.reserve import reserve
from django_browser_ops.management.browsing.batch import Batch
from django_browser_ops.management.browsing.inputs import read_schema, read_urls
from django_browser_ops.management.console import (
    MAX_CONCURRENCY,
    concurrency,
    on_signals,
    require_tables,
)
from django_browser_ops.models import MAX_ID_LENGTH, Operation
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.request import Request
from django_browser_ops.values.text import check_text
from django_browser_ops.values.urls import complete_url

# A page's text must not be able to steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Exit(IntEnum):
    FAILED = 1
    BAD_INPUT = 2
    REFUSED = 3
    UNKNOWN = 4
    INTERRUPTED = 130


_EXITS = {
    "INVALID_INPUT": Exit.BAD_INPUT,
    "NOT_AUTHORIZED": Exit.REFUSED,
    "SESSION_UNKNOWN": Exit.UNKNOWN,
}


class Command(BaseCommand):
    help = (
        "Read a page, or a list of them, with no worker. Exit status: 0 read, 1 failed, "
        "2 bad input, 3 refused by the policy, 4 outcome unknown, 130 interrupted."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("url", nargs="?", help="The page. https:// may be left out.")
        add("--main", action="store_true", help="Only the article.")
        add("--schema", metavar="FILE", help="Extract data by this JSON Schema.")
        add("--screenshot", metavar="FILE", type=Path, help="Save a screenshot.")
        add("--json", action="store_true", help="Print the whole result as JSON.")
        add("--wait-for", metavar="CSS", help="Read the page once this matches.")
        add("--scroll", metavar="SCREENS", type=int, default=0, help="Scroll before reading.")
        add("--timeout", metavar="SECONDS", type=float, help="The limit for each page.")
        add("--actor", default="terminal", help="Whose operations these are (default: terminal).")
        add("--urls", metavar="FILE", help="A list of URLs, or - for standard input.")
        add("--run", metavar="NAME", help="Use the same name again to go on with a list.")
        add("--concurrency", type=concurrency, default=4, help="Pages at once (default: 4).")

    def handle(self, *args: Any, **options: Any) -> None:
        require_tables()
        try:
            options["run"] = options["run"] or f"browse-{uuid4().hex[:8]}"
            for flag in ("actor", "run"):
                check_text(f"--{flag}", options[flag], max_length=MAX_ID_LENGTH)
            if options["url"] in (None, "-"):
                self._many(options)
            else:
                self._one(options)
        except InvalidInput as error:
            raise CommandError(error.message, returncode=Exit.BAD_INPUT) from None
        except TimeoutError as error:
            raise CommandError(error, returncode=Exit.FAILED) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=Exit.INTERRUPTED) from None

    def _one(self, options: dict[str, Any]) -> None:
        if options["urls"]:
            raise InvalidInput("Give either a URL or --urls.")
        if (path := options["screenshot"]) and (path.is_dir() or not path.parent.is_dir()):
            raise InvalidInput(f"--screenshot: {path} is not a file in a folder that exists.")
        request = _request(complete_url(options["url"]), options)
        operation = reserve(request, actor_id=options["actor"], run_id=options["run"])
        result = perform_inline(operation)
        if options["json"]:
            self.stdout.write(json.dumps(result.to_dict(), indent=2))
        if error := result.error:
            message = _CONTROLS.sub("", f"{error.code}: {error.message}")
            raise CommandError(message, returncode=_EXITS.get(error.code, Exit.FAILED))
        if not options["json"]:
            data = result.data
            text = (
                json.dumps(data, indent=2, ensure_ascii=False)
                if request.schema
                else data["markdown"]
            )
            self.stdout.write(_CONTROLS.sub("", text))
        if result.truncated:
            self.stderr.write("The result is truncated.", self.style.WARNING)
        if path:
            _save_screenshot(operation, path)

    def _many(self, options: dict[str, Any]) -> None:
        if options["screenshot"]:
            raise InvalidInput("--screenshot takes one URL, not a list.")
        if not (options["urls"] or options["url"]) and sys.stdin.isatty():
            raise InvalidInput("Give a URL, or a list of them with --urls FILE.")
        # The threads set the pace: in the budget, another --concurrency would change the keys.
        template = _request("https://each.line/", options, max_concurrent=MAX_CONCURRENCY)
        if not (lines := read_urls(options["urls"] or "-")):
            raise InvalidInput("No URL was given: the list is empty.")
        run_id = options["run"]
        batch = Batch(
            template, actor_id=options["actor"], run_id=run_id, concurrency=options["concurrency"]
        )
        self._note(f"Reading {len(lines):,} URLs as --run {run_id}", options)
        outcomes: Counter[str] = Counter()
        with on_signals(batch.interrupt, signal.SIGINT, signal.SIGTERM), _progress() as progress:
            for record in progress.track(batch.records(lines), len(lines), description=""):
                self.stdout.write(json.dumps(record))
                self.stdout.flush()
                outcomes[record["status"]] += 1
        summary = ", ".join(f"{count:,} {status}" for status, count in outcomes.most_common())
        if outcomes.total() < len(lines):
            message = f"Interrupted after {outcomes.total():,}. To go on, add --run {run_id}"
            raise CommandError(message, returncode=Exit.INTERRUPTED)
        if outcomes["error"] or outcomes["unknown"]:
            raise CommandError(f"Not every URL was read: {summary}.", returncode=Exit.FAILED)
        self._note(f"Done: {summary}.", options)

    def _note(self, text: str, options: dict[str, Any]) -> None:
        if options["verbosity"]:
            self.stderr.write(text, str)


def _request(url: str, options: dict[str, Any], **limits: Any) -> Request:
    if options["timeout"] is not None:
        limits["max_seconds"] = options["timeout"]
    return Request.parse(
        kind="extract" if options["schema"] else "inspect",
        url=url,
        schema=read_schema(options["schema"]) if options["schema"] else None,
        content="main" if options["main"] else "page",
        capture=["screenshot"] if options["screenshot"] else [],
        wait_for=options["wait_for"],
        scroll=options["scroll"],
        budget=Budget(**limits),
    )


def _progress() -> Progress:
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        # Records that scroll by on the same terminal would tear the bar, and show progress anyway.
        redirect_stdout=False,
        disable=not console.is_terminal or sys.stdout.isatty(),
    )


def _save_screenshot(operation: Operation, path: Path) -> None:
    if not (artifact := operation.artifacts.first()):
        raise CommandError("There is no screenshot of a PDF.", returncode=Exit.FAILED)
    try:
        with artifact.file.open() as file:
            path.write_bytes(file.read())
    except OSError as error:
        raise InvalidInput(f"--screenshot: {path} cannot be written: {error.strerror}.") from None
