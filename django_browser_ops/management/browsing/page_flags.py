"""The command-line options that say what to read of each page."""

from dataclasses import dataclass
from typing import Any

from django.core.management.base import CommandParser

from django_browser_ops.management.browsing.inputs import read_schema
from django_browser_ops.management.console import (
    DEFAULT_CONCURRENCY,
    add_max_age_argument,
    add_render_argument,
    concurrency,
)
from django_browser_ops.models import MAX_ID_LENGTH
from django_browser_ops.values.arguments import parse_max_age
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.text import check_text
from django_browser_ops.values.written_steps import parse_step


def add_page_arguments(parser: CommandParser) -> None:
    """Add the options that ``browse`` and ``crawl`` share."""
    add = parser.add_argument
    add("--main", action="store_true", help="Only the main content.")
    add("--only", metavar="CSS", action="append", help="Read just this. May be repeated.")
    add("--without", metavar="CSS", action="append", help="Leave this out. May be repeated.")
    add("--schema", metavar="FILE", help="Extract data by this JSON Schema.")
    add("--wait-for", metavar="CSS", help="Read the page once this matches.")
    add("--scroll", metavar="SCREENS", type=int, default=0, help="Scroll before reading.")
    add("--login", metavar="NAME", help="Read signed in, with this login of the context.")
    add(
        "--step",
        action="append",
        help='Do this before reading, such as "click .more repeat=5". A step may end in '
        "within='words', dialog=accept or optional=true. May be repeated.",
    )
    add_render_argument(parser)
    add_max_age_argument(parser)
    add("--timeout", metavar="SECONDS", type=float, help="The time limit for each page.")
    add("--max-bytes", metavar="BYTES", type=int, help="The size limit for each result.")
    add("--actor", default="terminal", help="Whose operations these are (default: terminal).")
    add("--urls", metavar="FILE", help="A list of URLs or a CSV file, or - for standard input.")
    add(
        "--concurrency",
        type=concurrency,
        default=DEFAULT_CONCURRENCY,
        help="Pages at once (default: %(default)s).",
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class PageFlags:
    """The options that ``browse`` and ``crawl`` share, named as on the command line."""

    url: str | None
    urls: str | None
    main: bool
    only: list[str] | None
    without: list[str] | None
    schema: str | None
    wait_for: str | None
    scroll: int
    login: str | None
    step: list[str] | None
    render: str
    timeout: float | None
    max_bytes: int | None
    max_age: float | None
    actor: str
    run: str
    concurrency: int

    def __post_init__(self) -> None:
        check_text("--actor", self.actor, max_length=MAX_ID_LENGTH)
        check_text("--run", self.run, max_length=MAX_ID_LENGTH)
        parse_max_age(self.max_age, name="--max-age")

    def page_arguments(self, **limits: Any) -> dict[str, Any]:
        """Return arguments of ``enqueue``. ``limits`` are further arguments of the budget."""
        given = {"max_seconds": self.timeout, "max_bytes": self.max_bytes}
        limits |= {name: value for name, value in given.items() if value is not None}
        return {
            "kind": "inspect" if self.schema is None else "extract",
            "schema": None if self.schema is None else read_schema(self.schema),
            "content": "main" if self.main else "page",
            "only": self.only,
            "without": self.without,
            "wait_for": self.wait_for,
            "scroll": self.scroll,
            "login": self.login,
            "steps": [parse_step(text) for text in self.step or ()],
            "render": self.render,
            "budget": Budget(**limits),
        }
