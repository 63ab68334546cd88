"""``manage.py crawl``."""

from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from django_browser_ops.api.exports import FORMATS
from django_browser_ops.management.browsing.exit_statuses import exit_statuses
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.browsing.page_flags import add_page_arguments
from django_browser_ops.management.crawls.flags import FOLDER, CrawlFlags
from django_browser_ops.management.crawls.running import run_crawl
from django_browser_ops.management.database import require_tables
from django_browser_ops.values.crawl_plan import FOLLOWS


class Command(BaseCommand):
    """Crawls a site, a listing or a list of URLs in this process."""

    help = (
        "Read a whole site, with no worker. After Ctrl-C, the same command goes on. Exit status: "
        "0 complete, 1 incomplete, 2 bad input, 130 interrupted, 141 pipe closed."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("url", nargs="?", help="A page, sitemap or feed to start at. https:// is optional.")
        add(
            "--out",
            metavar="PATH",
            help="A folder, for a file a page, or a file that ends in .jsonl or .csv. "
            "By default, JSON Lines go to standard output.",
        )
        add("--format", choices=[FOLDER, *FORMATS], help="In place of what --out's name implies.")
        add(
            "--follow",
            choices=[*FOLLOWS, "none"],
            help="Links under the start's folder (the default with a URL), on its host, or on "
            "its subdomains too; a listing's next pages; or nothing (the default with --urls).",
        )
        add("--max-pages", metavar="N", type=int, help="The most pages to read (default: 1000).")
        add("--max-depth", metavar="N", type=int, help="The most links from a start to a page.")
        add("--include", metavar="GLOB", action="append", help="Follow only these paths.")
        add("--exclude", metavar="GLOB", action="append", help="Do not follow these paths.")
        add("--sitemap", action="store_true", help="Also read the pages in the site's sitemaps.")
        add("--ignore-robots", dest="robots", action="store_false", help="Ignore robots.txt.")
        add(
            "--delay",
            metavar="SECONDS",
            type=float,
            help="Between requests to one host (default: robots.txt's Crawl-delay, or 0.25).",
        )
        add("--retries", metavar="N", type=int, help="Further tries for a page (default: 2).")
        add(
            "--since",
            metavar="CRAWL",
            help="Read only what has changed since the crawl with this run or id. With a "
            "folder, the default is the crawl that last wrote it.",
        )
        add("--run", metavar="NAME", help="The same name writes a finished crawl's results again.")
        add(
            "--notify",
            metavar="ADDRESS",
            action="append",
            help="Tell this mail address or webhook when the crawl ends. May be repeated.",
        )
        add_page_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        output = Output(self.stdout, self.stderr, quiet=not options["verbosity"])
        with exit_statuses():
            flags = CrawlFlags.parse(options)
            require_tables()
            run_crawl(flags, output)
