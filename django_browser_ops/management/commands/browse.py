"""``manage.py browse``."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from django_browser_ops.management.browsing.exit_statuses import exit_statuses
from django_browser_ops.management.browsing.flags import DEFAULT_CHUNK_SIZE, Flags
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.browsing.single_url import browse_url
from django_browser_ops.management.browsing.url_list import browse_list
from django_browser_ops.management.console import (
    DEFAULT_CONCURRENCY,
    add_max_age_argument,
    add_render_argument,
    concurrency,
)
from django_browser_ops.management.database import require_tables


class Command(BaseCommand):
    """Reads a page, or a list of pages, in this process."""

    help = (
        "Read a page, or a list of them, with no worker. Exit status: 0 read, 1 failed, "
        "2 bad input, 3 refused by the policy, 4 outcome unknown, 130 interrupted, 141 pipe closed."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("url", nargs="?", help="The page. https:// may be left out.")
        add("--main", action="store_true", help="Only the main content.")
        add("--only", metavar="CSS", action="append", help="Read just this. May be repeated.")
        add("--without", metavar="CSS", action="append", help="Leave this out. May be repeated.")
        add("--schema", metavar="FILE", help="Extract data by this JSON Schema.")
        add("--screenshot", metavar="FILE", type=Path, help="Save a screenshot.")
        add("--html", metavar="FILE", type=Path, help="Save the HTML as it was drawn.")
        add("--responses", metavar="FILE", type=Path, help="Save the JSON that the page fetched.")
        add("--chunks", action="store_true", help="Print the markdown in chunks, as JSON lines.")
        add(
            "--chunk-size",
            metavar="CHARACTERS",
            type=int,
            help=f"The limit for each chunk (default: {DEFAULT_CHUNK_SIZE}). Implies --chunks.",
        )
        add("--json", action="store_true", help="Print the whole result as JSON.")
        add("--wait-for", metavar="CSS", help="Read the page once this matches.")
        add("--scroll", metavar="SCREENS", type=int, default=0, help="Scroll before reading.")
        add_render_argument(parser)
        add_max_age_argument(parser)
        add("--timeout", metavar="SECONDS", type=float, help="The time limit for each page.")
        add("--max-bytes", metavar="BYTES", type=int, help="The size limit for each result.")
        add("--actor", default="terminal", help="Whose operations these are (default: terminal).")
        add("--urls", metavar="FILE", help="A list of URLs, or - for standard input.")
        add("--run", metavar="NAME", help="Use the same name again to go on with a list.")
        add(
            "--concurrency",
            type=concurrency,
            default=DEFAULT_CONCURRENCY,
            help="Pages at once (default: %(default)s).",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        output = Output(self.stdout, self.stderr, quiet=not options["verbosity"])
        with exit_statuses():
            flags = Flags.parse(options)
            require_tables()
            if flags.url is None:
                browse_list(flags, output)
            else:
                browse_url(flags.url, flags, output)
