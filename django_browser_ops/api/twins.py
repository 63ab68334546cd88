"""The docstrings of calls that take the same arguments as another, such as its async twin."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

Call = TypeVar("Call", bound=Callable[..., Any])


def documents_arguments_of(original: Callable[..., Any]) -> Callable[[Call], Call]:
    """Return a decorator that adds the arguments of ``original`` to a call's docstring."""
    _, heading, arguments = (inspect.getdoc(original) or "").partition("Args:")

    def decorate(call: Call) -> Call:
        call.__doc__ = f"{inspect.getdoc(call)}\n\n{heading}{arguments}"
        return call

    return decorate
