"""The states of crawls, their pages and watches, and the reasons for skipping a URL."""

from enum import StrEnum

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class CrawlState(TextChoices):
    """The states of a crawl. A finished one may have failed pages, or have reached a limit."""

    RUNNING = "running", _("Running")
    FINISHED = "finished", _("Finished")
    CANCELLED = "cancelled", _("Cancelled")


class WatchState(TextChoices):
    """The states of a watch."""

    ACTIVE = "active", _("Active")
    PAUSED = "paused", _("Paused")
    CANCELLED = "cancelled", _("Cancelled")


class Role(TextChoices):
    """What a crawl fetches a URL for. The last two are also kinds of operation."""

    PAGE = "page", _("Page")
    ROBOTS = "robots", "robots.txt"
    SITEMAP = "sitemap", _("Sitemap")


class PageState(TextChoices):
    """The states of a crawl's page. Those in ``FINAL`` are the status of its last result.

    An ``ALIAS`` is the URL that another page was redirected to, and was read under. An ``ABSENT``
    one is a usual place for a sitemap, at which there is none.
    """

    WAITING = "waiting", _("Waiting")
    RUNNING = "running", _("Running")
    OK = "ok", _("OK")
    TRUNCATED = "truncated", _("Truncated")
    ERROR = "error", _("Error")
    UNKNOWN = "unknown", _("Unknown")
    SKIPPED = "skipped", _("Skipped")
    ALIAS = "alias", _("Alias")
    ABSENT = "absent", _("Absent")


FAILED = (PageState.ERROR, PageState.UNKNOWN)
READ = (PageState.OK, PageState.TRUNCATED)
FINAL = (*READ, *FAILED)


class Comparison(TextChoices):
    """How a page that was read compares with the crawl that ``since`` names."""

    NEW = ""
    SAME = "same"
    CHANGED = "changed"


class Fate(TextChoices):
    """What became of an earlier page. ``STALE`` is one that has to be read again to tell."""

    OPEN = "open"
    STALE = "stale"
    CHANGED = "changed"
    REMOVED = "removed"


UNDECIDED = (Fate.OPEN, Fate.STALE)


class Skip(TextChoices):
    """Why a URL was left out. Each label completes "It was skipped because"."""

    OTHER_SITE = "other_site", _("it is on another host")
    OUTSIDE_FOLDER = "outside_folder", _("it is outside the start's folder")
    EXCLUDED = "excluded", _("it matches exclude")
    NOT_INCLUDED = "not_included", _("it does not match include")
    NOT_A_PAGE = "not_a_page", _("its name is that of a picture, an archive or the like")
    HOLDS_A_SECRET = "holds_a_secret", _("it holds a secret or a cookie")
    SIGNS_OUT = "signs_out", _("it would sign out")
    ACTS = "acts", _("its link says that it changes something")
    NOT_CRAWLABLE = "not_crawlable", _("it does not match the login's crawlable")
    ROBOTS = "robots", _("robots.txt disallows it")
    ROBOTS_UNAVAILABLE = "robots_unavailable", _("the site failed to serve its robots.txt")
    NOFOLLOW = "nofollow", _("the page that links to it says nofollow")
    DUPLICATE = "duplicate", _("it shows, or redirects to, a page that the crawl has")
    CANCELLED = "cancelled", _("the crawl was cancelled")
    MAX_PAGES = "max_pages", _("the crawl had reached max_pages")
    MAX_DEPTH = "max_depth", _("it is deeper than max_depth")
    MAX_SITEMAPS = "max_sitemaps", _("there are too many sitemaps, or they are nested too deeply")
    ENDLESS_PATH = "endless_path", _("its path is too deep, or repeats itself")
    REPEATED_PAGE = "repeated_page", _("it was found only on copies of other pages")
    TOO_LONG = "too_long", _("it has over 8,192 characters")
    NEEDS_BROWSER = "needs_browser", _("only a browser can show what is there")


class Limit(StrEnum):
    """The names in ``Crawl.limits`` that are not also a reason to skip a URL."""

    BLANK_PAGE = "blank_page"
    LISTING_STOPPED = "listing_stopped"
    MAX_LINKS = "max_links"
    MAX_SKIPPED = "max_skipped"
    NO_SITEMAP = "no_sitemap"
    SCRIPT_LINKS = "script_links"
    SITEMAP_FAILED = "sitemap_failed"
    SITEMAP_SIZE = "sitemap_size"


class Robots(TextChoices):
    """What a crawl knows of a site's robots.txt."""

    NOT_ASKED = "not_asked"
    ASKED = "asked"
    KNOWN = "known"
    UNAVAILABLE = "unavailable"
    UNREACHABLE = "unreachable"
