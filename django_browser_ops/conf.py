"""The ``BROWSER_OPS`` setting, read on each use so that ``override_settings`` works."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, Literal

from django.conf import settings

from django_browser_ops.values.budget import Budget
from django_browser_ops.values.policy import SourcePolicy

DEFAULTS: dict[str, Any] = {
    "CONTEXT_FACTORY": None,
    "QUEUE": None,
    "LEASE_SECONDS": 30,
    "BROWSER_EXECUTABLE": None,
    "BUDGET": {},
    "POLICY": {},
    "APPROVAL_SECONDS": 3_600,
    "MAX_BACKLOG": 100_000,
    "RECYCLE_AFTER_OPERATIONS": 1_000,
    "RECYCLE_ABOVE_MEGABYTES": 2_048,
    "SEARCH_MODEL": None,
    "WEBHOOK_SECRET": None,
    "SITE_URL": None,
    "API_REQUESTS_PER_MINUTE": 600,
    "API_MAX_BODY_BYTES": 1_000_000,
    "MCP_TOOLS": {},
}


class Conf:
    """Typed access to ``BROWSER_OPS``. Each property is the key of that name, or its default."""

    @property
    def context_factory(self) -> str | None:
        return self._get("CONTEXT_FACTORY") or None

    @property
    def queue(self) -> str | None:
        return self._get("QUEUE") or None

    @property
    def lease_seconds(self) -> float:
        return float(self._get("LEASE_SECONDS"))

    @property
    def browser_executable(self) -> str | None:
        path = self._get("BROWSER_EXECUTABLE")
        return str(path) if path else None

    @property
    def budget(self) -> Budget:
        return Budget(**self._get("BUDGET"))

    @property
    def policy(self) -> SourcePolicy:
        return SourcePolicy(**self._get("POLICY"))

    @property
    def approval_seconds(self) -> float:
        return float(self._get("APPROVAL_SECONDS"))

    @property
    def max_backlog(self) -> int:
        return int(self._get("MAX_BACKLOG"))

    @property
    def recycle_after_operations(self) -> int:
        return int(self._get("RECYCLE_AFTER_OPERATIONS"))

    @property
    def recycle_above_megabytes(self) -> int:
        return int(self._get("RECYCLE_ABOVE_MEGABYTES"))

    @property
    def search_model(self) -> str | PathLike[str] | Literal[False] | None:
        model: str | PathLike[str] | Literal[False] | None = self._get("SEARCH_MODEL")
        return model

    @property
    def webhook_secret(self) -> str | None:
        return self._get("WEBHOOK_SECRET") or None

    @property
    def site_url(self) -> str | None:
        return self._get("SITE_URL") or None

    @property
    def api_requests_per_minute(self) -> int:
        return int(self._get("API_REQUESTS_PER_MINUTE"))

    @property
    def api_max_body_bytes(self) -> int:
        return int(self._get("API_MAX_BODY_BYTES"))

    @property
    def mcp_tools(self) -> Mapping[str, Any] | str:
        tools: Mapping[str, Any] | str = self._get("MCP_TOOLS")
        return tools

    def _get(self, name: str) -> Any:
        return getattr(settings, "BROWSER_OPS", {}).get(name, DEFAULTS[name])


conf = Conf()
