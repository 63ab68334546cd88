"""``manage.py browse``."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from django_browser_ops.management.browsing.exit_statuses import exit_statuses
from django_browser_ops.management.browsing.flags import DEFAULT_CHUNK_SIZE, Flags
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.browsing.page_flags import add_page_arguments
from django_browser_ops.management.browsing.single_url import browse_url
from django_browser_ops.management.browsing.url_list import browse_list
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
        add_page_arguments(parser)
        add("--screenshot", metavar="FILE", type=Path, help="Save a screenshot.")
        add("--html", metavar="FILE", type=Path, help="Save the HTML as it was drawn.")
        add("--responses", metavar="FILE", type=Path, help="Save the JSON that the page fetched.")
        add(
            "--download",
            metavar="PATH",
            type=Path,
            help="Save the file that the URL or a step gives. In a folder, each keeps its name.",
        )
        add("--chunks", action="store_true", help="Print the markdown in chunks, as JSON lines.")
        add(
            "--chunk-size",
            metavar="CHARACTERS",
            type=int,
            help=f"The limit for each chunk (default: {DEFAULT_CHUNK_SIZE}). Implies --chunks.",
        )
        add("--json", action="store_true", help="Print the whole result as JSON.")
        add("--run", metavar="NAME", help="Use the same name again to go on with a list.")

    def handle(self, *args: Any, **options: Any) -> None:
        output = Output(self.stdout, self.stderr, quiet=not options["verbosity"])
        with exit_statuses():
            flags = Flags.parse(options)
            require_tables()
            if flags.url is None:
                browse_list(flags, output)
            else:
                browse_url(flags.url, flags, output)
