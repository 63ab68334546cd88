"""The app's tables. Read them freely, and change them only through the public calls."""

from django_browser_ops.models.api_key import ApiKey
from django_browser_ops.models.approval import Approval, Invocation
from django_browser_ops.models.artifact import Artifact
from django_browser_ops.models.crawl import Crawl
from django_browser_ops.models.delivery import Delivery
from django_browser_ops.models.earlier_page import EarlierPage
from django_browser_ops.models.fresh import EarlierResults
from django_browser_ops.models.frontier import CrawlPage, CrawlSite, Host, StartList
from django_browser_ops.models.http_job import HttpJob
from django_browser_ops.models.learned_selectors import LearnedSelectors
from django_browser_ops.models.mcp_call import McpCall
from django_browser_ops.models.operation import MAX_ID_LENGTH, Actor, Event, Operation
from django_browser_ops.models.search_index import EmbeddedPassage, IndexTask, PageIndex
from django_browser_ops.models.stored_login import StoredLogin
from django_browser_ops.models.stored_result import StoredResult
from django_browser_ops.models.turn import Turn
from django_browser_ops.models.watch import Change, Watch
from django_browser_ops.models.worker_presence import Presence

__all__ = [
    "MAX_ID_LENGTH",
    "Actor",
    "ApiKey",
    "Approval",
    "Artifact",
    "Change",
    "Crawl",
    "CrawlPage",
    "CrawlSite",
    "Delivery",
    "EarlierPage",
    "EarlierResults",
    "EmbeddedPassage",
    "Event",
    "Host",
    "HttpJob",
    "IndexTask",
    "Invocation",
    "LearnedSelectors",
    "McpCall",
    "Operation",
    "PageIndex",
    "Presence",
    "StartList",
    "StoredLogin",
    "StoredResult",
    "Turn",
    "Watch",
]
