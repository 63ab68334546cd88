"""The public calls. Programs import them from ``django_browser_ops``."""

from django_browser_ops.api.crawls import acrawl, adelete_crawl, cancel_crawl, crawl, delete_crawl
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
from django_browser_ops.api.watches import awatch, cancel_watch, watch

__all__ = [
    "acancel",
    "acrawl",
    "adelete_crawl",
    "aenqueue",
    "approve",
    "arun",
    "awatch",
    "cancel",
    "cancel_crawl",
    "cancel_watch",
    "crawl",
    "delete_crawl",
    "enqueue",
    "forget_login",
    "invoke",
    "propose",
    "reconcile",
    "reject",
    "rerun",
    "revoke",
    "run",
    "watch",
]
