"""A page's result as a document of Firecrawl's protocol, for answers and webhooks alike."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from django_browser_ops.models import Artifact
from django_browser_ops.values.request import Request
from django_browser_ops.values.result import Result

_METADATA = {
    "description": "description",
    "language": "language",
    "image": "ogImage",
    "site_name": "ogSiteName",
    "date": "publishedTime",
    "author": "author",
    "canonical_url": "canonicalUrl",
}
_NOT_SHOWN = "script, style, noscript, template"
_AROUND_MAIN = "nav, :is(header, footer, aside):not(main *, article *)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Documents:
    """Writes the documents of one request.

    Attributes:
        request: What was asked of each page.
        formats: The protocol's names of the formats to give.
        api_url: The address of ``/v2/``, under which screenshots are served.
    """

    request: Request
    formats: Collection[str]
    api_url: str

    def of(self, url: str, result: Result) -> dict[str, Any]:
        """Return the document of the result for a URL that was asked for."""
        page = (result.data or {}) if self.request.kind == "inspect" else {}
        document = {"metadata": _metadata(url, result, page)} | self._files(result)
        if "markdown" in page:
            document["markdown"] = page["markdown"]
        if "links" in page:
            document["links"] = [link["url"] for link in page["links"]]
        if self.request.kind == "extract":
            document["json"] = result.data
        warnings = [f"{each.code}: {each.message}" for each in result.warnings]
        if result.error:
            warnings.insert(0, f"{result.error.code}: {result.error.message}")
        elif missing := [name for name in self.formats if name not in document]:
            warnings.append(f"FORMAT_MISSING: No {' or '.join(missing)} is stored for this page.")
        if result.truncated:
            warnings.append("TRUNCATED: The page was read only in part.")
        asked = {name: document[name] for name in (*self.formats, "metadata") if name in document}
        return asked | ({"warning": "\n".join(warnings)} if warnings else {})

    def _files(self, result: Result) -> dict[str, Any]:
        if not self.request.capture:
            return {}
        kept = {each.kind: each for each in Artifact.objects.filter(operation=result.operation_id)}
        files = {}
        if "screenshot" in kept:
            files["screenshot"] = f"{self.api_url}screenshots/{result.operation_id}"
        if "html" in kept:
            # One missing file must not cost a job's other pages. Its document gets a warning.
            with suppress(FileNotFoundError), kept["html"].file.open() as file:
                files["rawHtml"] = file.read().decode()
        if "rawHtml" in files and "html" in self.formats:
            files["html"] = _narrowed(files["rawHtml"], self.request)
        return files


def _metadata(url: str, result: Result, page: dict[str, Any]) -> dict[str, Any]:
    stated = page.get("metadata", {})
    metadata = {theirs: stated.get(ours) for ours, theirs in _METADATA.items()} | {
        "title": page.get("title"),
        "sourceURL": url,
        "url": result.final_url,
        "statusCode": result.http_status,
        "scrapeId": str(result.operation_id),
        "error": result.error and result.error.message,
    }
    return {name: value for name, value in metadata.items() if value is not None}


def _narrowed(html: str, request: Request) -> str:
    """Return the body without scripts and styles, and with just the parts that were asked for."""
    tree = LexborHTMLParser(html)
    drops_the_frame = request.content == "main" and not request.only
    unwanted = ", ".join([_NOT_SHOWN, *request.without, *[_AROUND_MAIN] * drops_the_frame])
    # Both are matched first, since a removal changes what a selector such as "p + p" matches.
    parts = list(_outermost(tree.css(", ".join([*(request.only or ["body"]), unwanted]))))
    dropped = tree.css(unwanted)
    dropped_ids = {node.mem_id for node in dropped}
    parts = [node for node in parts if node.mem_id not in dropped_ids]
    for node in list(_outermost(dropped)):
        node.decompose(recursive=False)
    return "\n".join(node.html or "" for node in parts)


def _outermost(nodes: list[LexborNode]) -> Iterator[LexborNode]:
    """Yield each node once, unless it lies within another of them."""
    by_id = {node.mem_id: node for node in nodes}
    for node in by_id.values():
        above = node.parent
        while above is not None and above.mem_id not in by_id:
            above = above.parent
        if above is None:
            yield node
