"""Durable, contained browser operations for Django."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from django_browser_ops.chunks import Chunk
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.action import Action
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.login import Login
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.result import Result
from django_browser_ops.values.secrets import Secret

if TYPE_CHECKING:
    from django_browser_ops.api import (
        acancel,
        acrawl,
        adelete_crawl,
        adelete_watch,
        aenqueue,
        approve,
        arecheck_watch,
        arun,
        aupdate_watch,
        awatch,
        cancel,
        cancel_crawl,
        cancel_watch,
        crawl,
        create_api_key,
        delete_crawl,
        delete_watch,
        enqueue,
        forget_login,
        invoke,
        propose,
        recheck_watch,
        reconcile,
        reject,
        rerun,
        revoke,
        revoke_api_key,
        run,
        update_watch,
        watch,
    )

__all__ = [
    "Action",
    "Budget",
    "Chunk",
    "Context",
    "Login",
    "Result",
    "Secret",
    "SourcePolicy",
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


def __getattr__(name: str) -> Any:
    # The functions need the models, which Django cannot load while it imports this package.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api"), name)
