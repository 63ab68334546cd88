"""The markdown or data of several pages, as one value."""

from typing import Any

from django_browser_ops.values.result import Result


def value_of(result: Result, is_markdown: bool) -> Any:
    return result.data.get("markdown", "") if is_markdown else result.data


def joined(values: list[Any], is_markdown: bool) -> Any:
    """Return the pages of a listing as one. Of a value that is no list, the first page's counts."""
    if is_markdown:
        return "\n\n".join(values)
    values = [value for value in values if value is not None]
    if values and all(isinstance(value, list) for value in values):
        return [item for value in values for item in value]
    if values and all(isinstance(value, dict) for value in values):
        names = dict.fromkeys(name for value in values for name in value)
        return {name: joined([value.get(name) for value in values], False) for name in names}
    return values[0] if values else None
