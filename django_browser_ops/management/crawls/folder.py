"""Bringing a folder up to date with a crawl: one file for each page."""

import contextlib
import json
from pathlib import Path

from django_browser_ops.errors import InvalidInput, SchemaMismatch
from django_browser_ops.management.console import printable
from django_browser_ops.management.crawls.file_names import FileNames
from django_browser_ops.management.crawls.manifest import Entry, Manifest, digest_of
from django_browser_ops.models import Crawl
from django_browser_ops.models.crawl_states import UNDECIDED, CrawlState, Skip
from django_browser_ops.values.result import Result
from django_browser_ops.values.validators import GONE

_HIDE_PAGES = (Skip.ROBOTS, Skip.ROBOTS_UNAVAILABLE, Skip.NOFOLLOW, Skip.NOT_CRAWLABLE)


class Folder:
    """Writes new and changed pages, and deletes the files that it wrote for removed ones."""

    def __init__(self, path: Path, job: Crawl) -> None:
        self._path, self._job = path.resolve(), job
        self._manifest = Manifest(self._path)
        by_crawl = {pk: series for series, pk in self._manifest.crawls.items()}
        self._follows_on = str(job.since_id) in by_crawl
        self._series = by_crawl.get(str(job.since_id)) or by_crawl.get(str(job.pk)) or job.digest
        self._written: set[str] = set()
        self._gone: set[str] = set()
        self._has_failures = False

    def update(self) -> None:
        try:
            self._write_pages()
            if self._job.state != CrawlState.RUNNING:
                self._remove_pages()
                self._manifest.crawls[self._series] = str(self._job.pk)
        finally:
            if self._manifest.files:
                self._manifest.save()

    def _write_pages(self) -> None:
        is_data, files = self._job.request.kind == "extract", self._manifest.files
        names = FileNames(".json" if is_data else ".md", {name: files[name].url for name in files})
        for url, result in self._job.results_by_url():
            if result.http_status in GONE:
                self._gone.add(url)
            elif result.error:
                self._has_failures |= result.error.code != SchemaMismatch.code
            else:
                content = (_as_json(result) if is_data else _as_markdown(result)).encode()
                self._write(name := str(names.path_of(url)), content)
                files[name] = Entry(url, digest_of(content), self._series)

    def _write(self, name: str, content: bytes) -> None:
        path = self._path / name
        if not path.resolve().is_relative_to(self._path):
            raise InvalidInput(f"--out: {path} leads out of the folder, through a symbolic link.")
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        self._written.add(name)

    def _remove_pages(self) -> None:
        job, files = self._job, self._manifest.files
        undecided = set(job.earlier_pages.filter(fate__in=UNDECIDED).values_list("url", flat=True))
        # Without the crawl that wrote a file, only one that missed nothing can tell it is gone.
        missed = self._has_failures or job.limits or job.state != CrawlState.FINISHED
        is_whole = not (missed or job.pages.filter(reason__in=_HIDE_PAGES).exists())
        failed = set(job.pages.filter(reason=SchemaMismatch.code).values_list("url", flat=True))
        for name, entry in list(files.items()):
            if entry.series != self._series or name in self._written:
                continue
            is_missed = (is_whole and entry.url not in failed) or (
                self._follows_on and entry.is_known
            )
            if entry.url in self._gone or (is_missed and entry.url not in undecided):
                self._delete(self._path / name, files.pop(name))
            else:
                files[name] = entry._replace(is_known=entry.url in undecided)

    def _delete(self, path: Path, entry: Entry) -> None:
        if path.resolve() != path or not path.is_relative_to(self._path) or not path.is_file():
            return
        if digest_of(path.read_bytes()) == entry.digest:
            path.unlink()
            with contextlib.suppress(OSError):  # The first folder that is not empty.
                for folder in path.relative_to(self._path).parents[:-1]:
                    (self._path / folder).rmdir()


def _as_json(result: Result) -> str:
    return json.dumps(result.data, indent=2, ensure_ascii=False) + "\n"


def _as_markdown(result: Result) -> str:
    # A JSON string is also a YAML string, so a title cannot break out of the front matter.
    facts = {"url": result.final_url, "title": result.data.get("title")}
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in facts.items()]
    return printable("\n".join(["---", *lines, "---", "", result.data["markdown"], ""]))
