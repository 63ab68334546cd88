"""The command-line options of ``browse``."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.inputs import STDIN
from django_browser_ops.management.browsing.page_flags import PageFlags
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result

DEFAULT_CHUNK_SIZE = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class Flags(PageFlags):
    """The checked options of one ``browse`` command, named as on the command line."""

    screenshot: Path | None
    html: Path | None
    responses: Path | None
    download: Path | None
    chunks: bool
    chunk_size: int | None
    json: bool

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> Self:
        values = {each.name: options[each.name] for each in fields(cls)}
        if values["url"] is not None and values["urls"] is not None:
            raise InvalidInput("Give either a URL or --urls.")
        if values["url"] == STDIN:
            values |= {"url": None, "urls": STDIN}
        if values["run"] is None:
            values["run"] = f"browse-{uuid4().hex[:8]}"
        if values["chunk_size"] is not None:
            values["chunks"] = True
            if values["chunk_size"] < 1:
                raise InvalidInput("--chunk-size must be above 0.")
        if values["chunks"] and values["schema"] is not None:
            raise InvalidInput("Give either --chunks or --schema: extracted data has no markdown.")
        flags = cls(**values)
        if len({path.resolve() for path in flags.files.values()}) < len(flags.files):
            raise InvalidInput("Give each capture a file of its own.")
        return flags

    @property
    def files(self) -> dict[str, Path]:
        """Where to save each capture that was asked for. Its kind is also its flag."""
        paths = {"screenshot": self.screenshot, "html": self.html, "responses": self.responses}
        paths["download"] = self.download
        return {kind: path for kind, path in paths.items() if path}

    def chunks_of(self, result: Result) -> list[dict[str, Any]]:
        """Return a result's chunks as JSON values, or none if it has no markdown."""
        if "markdown" not in (result.data or ()):
            return []
        return [asdict(chunk) for chunk in result.chunks(self.chunk_size or DEFAULT_CHUNK_SIZE)]

    def request(self, url: str) -> Request:
        return Request.parse(url=url, capture=self.files, **self.page_arguments())
