"""The error that names the extra to install when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django_browser_ops.errors import ProviderError


class MissingExtra(ProviderError, ImportError):
    """An optional library is not installed. In a worker, it is stored as ``PROVIDER_ERROR``."""


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import in this block into a ``MissingExtra`` that names the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"This needs {error.name}, from the extra django-browser-ops[{extra}]. "
            f'Install it with: pip install "/path/to/django-browser-ops[{extra}]"'
        ) from error
