"""Checking the host's options for the agent tools, for ``BrowserTools`` and ``MCP_TOOLS`` alike."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import MAX_ID_LENGTH
from django_browser_ops.schemas.parsing import parse_schema
from django_browser_ops.values.arguments import one_of, parse_login_name, parse_max_age
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.notify import parse_notify
from django_browser_ops.values.request import RENDERS
from django_browser_ops.values.text import check_text

MAX_CRAWL_PAGES = 1_000
MAX_WATCHES = 1_000


def parse_tool_options(**given: Any) -> dict[str, Any]:
    """Return the given options checked, or raise ``InvalidInput`` naming the wrong one."""
    if unknown := [name for name in given if name not in _PARSERS]:
        raise InvalidInput(f"{unknown[0]} is not among the options: {', '.join(_PARSERS)}.")
    options = {name: _PARSERS[name](value) for name, value in given.items()}
    if options.get("watch_notify") and not options.get("max_watches"):
        raise InvalidInput("watch_notify needs max_watches, which allows watches.")
    return options


def _schemas(value: object) -> dict[str, Any]:
    if not isinstance(schemas := value or {}, Mapping):
        raise InvalidInput("schemas must be a dict of schemas by name.")
    for name in schemas:
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w{0,50}", name, re.ASCII)):
            raise InvalidInput(f"schemas: {name!r} must be a name of letters, digits and _.")
    return {name: parse_schema(schema) for name, schema in schemas.items()}


def _budget(value: object) -> Budget:
    if not isinstance(value, Budget | None):
        raise InvalidInput(f"budget must be a Budget, not {type(value).__name__}.")
    return value or Budget()


def _allow_proposals(value: object) -> bool:
    if isinstance(value, str):  # "false", from the environment, would allow them.
        raise InvalidInput(f"allow_proposals must be True or False, not {value!r:.40}.")
    return bool(value)


def _logins(value: object) -> list[str]:
    if isinstance(value, str) or not isinstance(value, Collection):
        raise InvalidInput('logins must be a list of names, such as ["portal"].')
    return [parse_login_name(name) for name in value]


def _count(name: str, highest: int, value: object) -> int:
    if type(value) is not int or not 0 <= value <= highest:
        raise InvalidInput(f"{name} must be from 0 to {highest:,}.")
    return value


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "run_id": partial(check_text, "run_id", max_length=MAX_ID_LENGTH),
    "schemas": _schemas,
    "budget": _budget,
    "allow_proposals": _allow_proposals,
    "render": partial(one_of, "render", RENDERS),
    "max_age": parse_max_age,
    "logins": _logins,
    "max_crawl_pages": partial(_count, "max_crawl_pages", MAX_CRAWL_PAGES),
    "max_watches": partial(_count, "max_watches", MAX_WATCHES),
    "watch_notify": parse_notify,
}
