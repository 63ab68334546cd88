"""The public calls. Programs import them from ``django_browser_ops``."""

from django_browser_ops.api.crawls import acrawl, adelete_crawl, cancel_crawl, crawl, delete_crawl
from django_browser_ops.api.keys import create_api_key, revoke_api_key
from django_browser_ops.api.logins import forget_login
from django_browser_ops.api.operations import (
    acancel,
    aenqueue,
    arun,
    cancel,
    enqueue,
    reconcile,
    rerun,
    run,
)
from django_browser_ops.api.proposals import approve, invoke, propose, reject, revoke
from django_browser_ops.api.watches import (
    adelete_watch,
    arecheck_watch,
    aupdate_watch,
    awatch,
    cancel_watch,
    delete_watch,
    recheck_watch,
    update_watch,
    watch,
)

__all__ = [
    "acancel",
    "acrawl",
    "adelete_crawl",
    "adelete_watch",
    "aenqueue",
    "approve",
    "arecheck_watch",
    "arun",
    "aupdate_watch",
    "awatch",
    "cancel",
    "cancel_crawl",
    "cancel_watch",
    "crawl",
    "create_api_key",
    "delete_crawl",
    "delete_watch",
    "enqueue",
    "forget_login",
    "invoke",
    "propose",
    "recheck_watch",
    "reconcile",
    "reject",
    "rerun",
    "revoke",
    "revoke_api_key",
    "run",
    "update_watch",
    "watch",
]
