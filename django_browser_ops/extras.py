"""Naming the extra to install when an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django_browser_ops.errors import ProviderError


class MissingExtra(ProviderError, ImportError):
    """Raised at an import, and stored as ``PROVIDER_ERROR`` when a worker meets it."""


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Put this around the imports of what an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"This needs {error.name}, from the extra django-browser-ops[{extra}]. "
            f'Install it with: pip install "/path/to/django-browser-ops[{extra}]"'
        ) from error
