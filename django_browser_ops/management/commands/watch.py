"""``manage.py watch``."""

from argparse import SUPPRESS
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from django_browser_ops.management.browsing.exit_statuses import exit_statuses
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.browsing.page_flags import add_page_arguments
from django_browser_ops.management.database import require_tables
from django_browser_ops.management.watches.tasks import TASKS
from django_browser_ops.values.crawl_plan import FOLLOWS

_ON_ONE_WATCH = {
    "show": "Print a watch with its latest changes.",
    "change": "Replace what is given, and keep the rest. An empty value clears a list.",
    "pause": "Start no further check.",
    "resume": "Resume a paused watch, with a check at once.",
    "check": "Make a check due now.",
    "cancel": "End a watch, and keep its changes.",
    "delete": "Delete a watch with its changes.",
}


class Command(BaseCommand):
    """Adds, lists and changes watches, which the workers check."""

    help = "Add, list and change watches. `runbrowserworker` checks them."

    def add_arguments(self, parser: CommandParser) -> None:
        tasks = parser.add_subparsers(dest="task", required=True)
        _add_start_arguments(
            tasks.add_parser("add", help="Watch a page, or several.", conflict_handler="resolve")
        )
        parsers = {"list": tasks.add_parser("list", help="Print each watch with its last value.")}
        parsers["list"].add_argument("--all-actors", action="store_true", help="Everybody's.")
        for name, text in _ON_ONE_WATCH.items():
            parsers[name] = tasks.add_parser(name, help=text, description=text)
            parsers[name].add_argument("watch", help="Its id, or its URL.")
        for name, each in parsers.items():
            each.add_argument("--actor", default="terminal", help="Whose (default: terminal).")
            if name in ("list", "show"):
                each.add_argument("--json", action="store_true", help="Print lines of JSON.")
        _add_rule_arguments(parsers["change"], every=None)

    def handle(self, *args: Any, **options: Any) -> None:
        output = Output(self.stdout, self.stderr, quiet=not options["verbosity"])
        with exit_statuses():
            require_tables()
            TASKS[options["task"]](options, output)


def _add_start_arguments(parser: CommandParser) -> None:
    add = parser.add_argument
    add("pages", metavar="URL", nargs="*", help="A page. https:// is optional.")
    _add_rule_arguments(parser, every="1h")
    add("--key", metavar="PROPERTY", help="What identifies the items of the schema's list.")
    add("--follow", choices=FOLLOWS, help="Also watch a listing's next pages, or the site.")
    add("--max-pages", metavar="N", type=int, help="The most pages in one check.")
    add("--include", metavar="GLOB", action="append", help="Follow only these paths.")
    add("--exclude", metavar="GLOB", action="append", help="Do not follow these paths.")
    add("--delay", metavar="SECONDS", type=float, help="Between requests to one host.")
    add("--run", default="watches", help="The run that it belongs to (default: watches).")
    add_page_arguments(parser)
    parser.set_defaults(url=None)
    add("--max-age", type=float, help=SUPPRESS)  # A watch refuses it, and says why.


def _add_rule_arguments(parser: CommandParser, *, every: str | None) -> None:
    add = parser.add_argument
    default = f" (default: {every})" if every else ""
    add("--every", metavar="INTERVAL", default=every, help=f"Such as 90m, 12h or 7d{default}.")
    add(
        "--when",
        metavar="CONDITION",
        action="append",
        help='Announce only this, such as "price falls", "price below 10" or '
        '"in_stock becomes true". May be repeated.',
    )
    add("--ignore", metavar="REGEX", action="append", help="It is no change. May be repeated.")
    add("--notify", metavar="ADDRESS", action="append", help="Mail or a webhook. May be repeated.")
