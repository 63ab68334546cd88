"""Checking ``when`` and ``ignore``, and the properties that a watch names."""

import json
import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import regex

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.text import check_text

MAX_RULES = 100
MAX_RULE_LENGTH = 1_000

_CONDITIONS = '"falls", "rises", {"below": n}, {"above": n} or {"becomes": value}'

Schema = dict[str, Any] | None


def parse_ignore(value: object) -> list[str]:
    patterns = [] if value is None else [value] if isinstance(value, str) else value
    if not isinstance(patterns, list | tuple) or len(patterns) > MAX_RULES:
        raise InvalidInput(f"ignore must be a pattern, or a list of at most {MAX_RULES}.")
    for pattern in patterns:
        try:
            regex.compile(check_text("ignore", pattern, max_length=MAX_RULE_LENGTH))
        except (regex.error, RecursionError) as error:
            raise InvalidInput(
                f"ignore takes regular expressions, and {pattern!r:.60} is none: {error}. "
                "Put a backslash before a sign that is meant as text."
            ) from None
    return list(patterns)


def parse_when(value: object, schema: Schema) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping) or len(value) > MAX_RULES:
        raise InvalidInput(
            f'when must be a dict of at most {MAX_RULES} properties, as {{"price": "falls"}} is.'
        )
    return {
        check_property("when", name, schema): _parse_condition(name, condition)
        for name, condition in value.items()
    }


def check_property(argument: str, name: object, schema: Schema) -> str:
    """Return a name if the schema has such a property, at any depth."""
    if schema is None:
        raise InvalidInput(f"{argument} names a property of the data, so it needs a schema.")
    name = check_text(argument, name, max_length=255)
    if name not in (known := dict.fromkeys(_properties(schema))):
        raise InvalidInput(
            f"{argument} names {name!r}, which is not in the schema. "
            f"Its properties are: {', '.join(known) or 'none':.300}."
        )
    return name


def _properties(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        properties = schema.get("properties", {})
        yield from properties
        others = (each for name, each in schema.items() if name != "properties")
        nested = properties.values() if isinstance(properties, dict) else ()
        yield from _properties([*nested, *others])
    elif isinstance(schema, list):
        for each in schema:
            yield from _properties(each)


def _parse_condition(name: str, condition: object) -> Any:
    if condition in ("falls", "rises"):
        return condition
    if isinstance(condition, Mapping) and len(condition) == 1:
        [(test, operand)] = condition.items()
        operand = float(operand) if isinstance(operand, Decimal) else operand
        is_number = type(operand) is int or (type(operand) is float and math.isfinite(operand))
        is_plain = is_number or operand is None or isinstance(operand, str | bool)
        is_valid = is_number if test in ("below", "above") else test == "becomes" and is_plain
        if is_valid and len(json.dumps(operand)) <= MAX_RULE_LENGTH and "\0" not in str(operand):
            return {test: operand}
    raise InvalidInput(f"when[{name!r}] must be {_CONDITIONS}, not {condition!r:.60}.")
