"""The marks by which a heading links to itself. They are never text."""

import re
from typing import Any

_SIGNS = "[¶§#🔗⚓\u200b\ufe0f]"
MARK = re.compile(rf"\s*{_SIGNS}{{1,3}}\s*")

_AS_LINK = re.compile(
    rf" ?\[\\?(?:{_SIGNS}|[\ue000-\uf8ff]){{1,3}}\]\([^\s#]{{0,8192}}#\S{{1,999}}?\)"
)
_AT_THE_END = re.compile(" ?[¶🔗⚓\u200b]$")


def without_permalinks(value: Any) -> Any:
    """Return markdown or data without the marks, which a result of an earlier release may hold."""
    if isinstance(value, dict):
        return {name: without_permalinks(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(without_permalinks, value))
    return _AT_THE_END.sub("", _AS_LINK.sub("", value)) if isinstance(value, str) else value
