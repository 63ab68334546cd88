"""The command-line options of ``crawl``."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.inputs import STDIN, read_urls
from django_browser_ops.management.browsing.page_flags import PageFlags
from django_browser_ops.management.console import MAX_CONCURRENCY
from django_browser_ops.values.urls import complete_url

FOLDER = "folder"
_FORMAT_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_PLAN = ("max_pages", "max_depth", "include", "exclude", "sitemap", "robots", "delay", "retries")


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlFlags(PageFlags):
    """The checked options of one ``crawl`` command.

    Attributes:
        is_named: Whether ``--run`` was given.
        plan: The arguments of ``crawl`` that say which pages to visit, if they were given.
    """

    out: Path | None
    format: str
    is_named: bool
    plan: dict[str, Any]

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Self:
        if (options["url"] is None) == (options["urls"] is None):
            raise InvalidInput("Give either a URL or --urls FILE.")
        if options["urls"] == options["schema"] == STDIN:
            raise InvalidInput("Standard input can give the list or the schema, not both.")
        names = (*_PLAN, "max_age", "since", "notify")
        plan = {name: options[name] for name in names if options[name] is not None}
        if follow := options["follow"]:
            plan["follow"] = None if follow == "none" else follow
        out = None if options["out"] in (None, "-") else Path(options["out"]).expanduser()
        values: dict[str, Any] = dict(options) | {
            "out": out,
            "format": _format(options["format"], out),
            "is_named": options["run"] is not None,
            "run": f"crawl-{uuid4().hex[:8]}" if options["run"] is None else options["run"],
            "plan": plan,
        }
        return cls(**{each.name: values[each.name] for each in fields(cls)})

    def crawl_arguments(self) -> dict[str, Any]:
        """Return the arguments of ``crawl``."""
        starts: dict[str, Any] = (
            {"url": complete_url(self.url or "")}
            if self.urls is None
            else {"urls": [line.url() for line in read_urls(self.urls)]}
        )
        # The threads enforce --concurrency. In the budget, another value would be another crawl.
        each_page = self.page_arguments(max_concurrent=MAX_CONCURRENCY)
        return {"actor_id": self.actor, "run_id": self.run} | starts | self.plan | each_page


def _format(given: str | None, out: Path | None) -> str:
    if out is None:
        if given == FOLDER:
            raise InvalidInput("Name the folder with --out.")
        return given or "jsonl"
    if given is None and out.suffix.lower() in (".json", ".md", ".txt", ".tsv", ".xlsx"):
        raise InvalidInput(f"--out: {out} must be a folder, or end in .jsonl or .csv.")
    return given or _FORMAT_BY_SUFFIX.get(out.suffix.lower(), FOLDER)
