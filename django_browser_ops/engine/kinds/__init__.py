"""One handler for each kind of operation. A new kind is a new module, and a line here."""

from django_browser_ops.engine.kinds.act import Act
from django_browser_ops.engine.kinds.crawl_file import CrawlFile
from django_browser_ops.engine.kinds.extract import Extract
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.engine.kinds.inspect import Inspect
from django_browser_ops.engine.kinds.preview import Preview
from django_browser_ops.engine.kinds.revalidate import Revalidate

__all__ = ["HANDLERS", "Findings", "Handler"]

HANDLERS: dict[str, type[Handler]] = {
    "inspect": Inspect,
    "extract": Extract,
    "preview": Preview,
    "act": Act,
    "robots": CrawlFile,
    "sitemap": CrawlFile,
    "revalidate": Revalidate,
}
