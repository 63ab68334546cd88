"""``manage.py runbrowsermcp``."""

from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.management.base import BaseCommand, CommandError, CommandParser

from django_browser_ops.agents import BrowserTools
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.management.browsing.inputs import STDIN, read_schema
from django_browser_ops.management.console import add_max_age_argument, add_render_argument
from django_browser_ops.management.database import require_tables


def named_file(text: str) -> tuple[str, str]:
    """Parse ``[NAME=]FILE`` into a name and a path. The name defaults to the file's stem."""
    name, _, path = text.rpartition("=")
    if path in ("", STDIN):
        raise ArgumentTypeError("give a file, as in product=product.json")
    return name or Path(path).stem, path


class Command(BaseCommand):
    """Serves the agent tools to an MCP client."""

    help = "Serve the browser tools to an MCP client, over standard input and output."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--actor", required=True, metavar="ID", help="Whose operations these are."
        )
        parser.add_argument("--run", metavar="ID", help="Their run (default: a new one).")
        parser.add_argument(
            "--schema",
            type=named_file,
            action="append",
            default=[],
            metavar="[NAME=]FILE",
            help="Offer a tool extract_NAME for this JSON Schema. May be repeated.",
        )
        parser.add_argument(
            "--allow-proposals", action="store_true", help="Let the model propose actions."
        )
        parser.add_argument(
            "--login",
            action="append",
            default=[],
            metavar="NAME",
            help="Let the model use this login of the context. May be repeated.",
        )
        parser.add_argument(
            "--max-crawl-pages",
            type=int,
            default=20,
            metavar="N",
            help="The most pages in a crawl, or 0 for no crawls (default: %(default)s).",
        )
        parser.add_argument(
            "--max-watches",
            type=int,
            default=0,
            metavar="N",
            help="Let the model keep this many watches (default: none).",
        )
        parser.add_argument(
            "--watch-notify",
            action="append",
            default=[],
            metavar="ADDRESS",
            help="Whom the model's watches notify. May be repeated.",
        )
        add_render_argument(parser)
        add_max_age_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            from django_browser_ops.agents.mcp import build_server  # It needs an extra.

            require_tables()
            tools = BrowserTools(
                actor_id=options["actor"],
                run_id=options["run"] or f"mcp-{uuid4().hex[:8]}",
                schemas={name: read_schema(path) for name, path in options["schema"]},
                allow_proposals=options["allow_proposals"],
                render=options["render"],
                max_age=options["max_age"],
                logins=options["login"],
                max_crawl_pages=options["max_crawl_pages"],
                max_watches=options["max_watches"],
                watch_notify=options["watch_notify"],
            )
        except BrowserOpsError as error:
            raise CommandError(error.message) from None
        build_server(tools).run()
