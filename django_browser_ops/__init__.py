"""Durable, contained browser operations for Django."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from django_browser_ops.values.budget import Budget
from django_browser_ops.values.context import Context
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.result import Result

if TYPE_CHECKING:
    from django_browser_ops.api import (
        acancel,
        aenqueue,
        arun,
        cancel,
        enqueue,
        reconcile,
        rerun,
        run,
    )

__all__ = [
    "Budget",
    "Context",
    "Result",
    "SourcePolicy",
    "acancel",
    "aenqueue",
    "arun",
    "cancel",
    "enqueue",
    "reconcile",
    "rerun",
    "run",
]


def __getattr__(name: str) -> Any:
    # The functions need the models, which Django cannot load while it imports this package.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api"), name)
