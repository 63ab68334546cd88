"""Decides whether a provider can enforce an answer's schema, or may only be told of it."""

from collections.abc import Iterator, Mapping
from typing import Any


def can_enforce(profile: Mapping[str, Any], schema: dict[str, Any]) -> bool:
    """Return whether a model has structured output, and the schema is within its limits.

    Claude refuses a request past either limit. Pydantic AI's profile gives each model's own.
    """
    parts = list(_subschemas(schema))
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
    optional = sum(
        len(part.get("properties", {}).keys() - part.get("required", [])) for part in parts
    )
    limits = [
        (unions, profile.get("anthropic_max_strict_union_parameters")),
        (optional, profile.get("anthropic_max_strict_optional_parameters")),
    ]
    return bool(profile.get("supports_json_schema_output")) and all(
        limit is None or count <= limit for count, limit in limits
    )


def _subschemas(schema: object) -> Iterator[dict[str, Any]]:
    if isinstance(schema, dict):
        yield schema
        named = (*schema.get("properties", {}).values(), *schema.get("$defs", {}).values())
        for part in (*named, *schema.get("anyOf", ()), schema.get("items")):
            yield from _subschemas(part)
