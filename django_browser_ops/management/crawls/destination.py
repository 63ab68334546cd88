"""Writing a crawl's results to a folder, a file or standard output."""

import json
import os
from pathlib import Path
from typing import Any

from django_browser_ops.api import exports
from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.console import printable
from django_browser_ops.management.crawls.file_names import FileNames
from django_browser_ops.management.crawls.flags import FOLDER, CrawlFlags
from django_browser_ops.models import Crawl
from django_browser_ops.values.result import Result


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
    return arguments


def write_results(job: Crawl, flags: CrawlFlags, output: Output) -> None:
    if flags.out is None and flags.format == "jsonl":
        for record in exports.records(job):
            output.json(record)
    elif flags.out is None:
        for line in exports.csv_lines(job):
            output.text(line.removesuffix("\r\n"))
    elif flags.format == FOLDER:
        _write_folder(job, flags.out)
    else:
        flags.out.parent.mkdir(parents=True, exist_ok=True)
        with flags.out.open("w", encoding="utf-8", newline="") as file:
            file.writelines(exports.FORMATS[flags.format](job))


def _write_folder(job: Crawl, folder: Path) -> None:
    is_data = job.request.kind == "extract"
    names, folder = FileNames(".json" if is_data else ".md"), folder.resolve()
    for url, result in job.results_by_url():
        if result.error:
            continue
        path = folder / names.path_of(url)
        if not path.resolve().is_relative_to(folder):
            raise InvalidInput(f"--out: {path} leads out of the folder, through a symbolic link.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_as_json(result) if is_data else _as_markdown(result), encoding="utf-8")


def _as_json(result: Result) -> str:
    return json.dumps(result.data, indent=2, ensure_ascii=False) + "\n"


def _as_markdown(result: Result) -> str:
    # A JSON string is also a YAML string, so a title cannot break out of the front matter.
    facts = {"url": result.final_url, "title": result.data.get("title")}
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in facts.items()]
    return printable("\n".join(["---", *lines, "---", "", result.data["markdown"], ""]))
