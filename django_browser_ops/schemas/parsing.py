"""Checking an extraction's JSON Schema, and inlining its references."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from textwrap import shorten
from typing import Any, get_origin
from urllib.parse import unquote

import regex

from django_browser_ops.errors import InvalidInput
from django_browser_ops.schemas.pointers import follow_pointer, json_pointer
from django_browser_ops.schemas.pydantic_rules import RULES, check_rules
from django_browser_ops.selectors import check_selector
from django_browser_ops.values.text import check_text, storable

MAX_CHARACTERS = 200_000
MAX_JSON_DEPTH = 80
MAX_NESTING = 32
MAX_SUBSCHEMAS = 2_000
MAX_EXPRESSION_LENGTH = 1_000
MAX_PATTERN_REPEATS = 10_000

Path = tuple[str | int, ...]

_EXAMPLE = '{"type": "object", "properties": {"price": {"type": "number", "x-selector": ".price"}}}'
_BRANCHES = ("allOf", "anyOf", "oneOf")
_NAMED_SUBSCHEMAS = {"properties", "dependentSchemas", "dependencies"}
_SUBSCHEMAS = {
    *_BRANCHES,
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("not", "if", "then", "else", "contentSchema"),
}
# An inner $schema would also swap in a validator whose patterns have no timeout.
_SPENT_BY_INLINING = {"$ref", "$defs", "definitions", "$id", "$anchor", "$schema"}
_UNSUPPORTED = ("$dynamicRef", "$recursiveRef", "patternProperties")
_OWN_KEYWORD = regex.compile(r"(?i)(?:x[-_]?)?(selector|attribute)")


def parse_schema(schema: object) -> dict[str, Any]:
    """Return a JSON Schema or a Pydantic model class as plain JSON, with no ``$ref`` left."""
    if isinstance(schema, type) and hasattr(schema, "model_json_schema"):
        try:
            schema = _schema_of(schema)
        except Exception as error:
            raise _invalid((), f"has no JSON Schema: {error}") from error
    if get_origin(schema):
        raise _invalid((), f"must be a model class. Write pydantic.RootModel[{schema}].")
    if not isinstance(schema, Mapping):
        kind = type(schema).__name__
        raise _invalid((), f"must be a JSON Schema mapping or a Pydantic model class, not {kind}.")
    parsed: dict[str, Any] = json.loads(_parse(_to_json(schema)))
    return parsed


def _schema_of(model: Any) -> Any:
    schema = model.model_json_schema()
    if not hasattr(model, "__pydantic_core_schema__"):
        return schema
    from django_browser_ops.schemas.pydantic_schema import with_rules

    return with_rules(schema, model)


def _invalid(path: Path, problem: str) -> InvalidInput:
    place = f" at {json_pointer(path)[:200]}" if path else ""
    return InvalidInput(storable(f"schema{place} {problem[:400]}"))


def _to_json(schema: Mapping[str, Any]) -> str:
    """Encode a schema as JSON, checking its size on the way: shared parts can expand hugely."""
    size = 0

    def plain(value: Any, path: Path) -> Any:
        nonlocal size
        size += 2 + (len(value) if isinstance(value, str) else 0)
        if size > MAX_CHARACTERS:
            raise _invalid(path, f"grows past the limit of {MAX_CHARACTERS:,} characters.")
        if len(path) > MAX_JSON_DEPTH:
            raise _invalid(path, f"contains itself, or is over {MAX_JSON_DEPTH} levels deep.")
        if isinstance(value, Mapping):
            if not all(isinstance(key, str) for key in value):
                raise _invalid(path, "is not JSON: every key must be a string.")
            return {plain(key, path): plain(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item, (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, str) and storable(value) != value:
            raise _invalid(path, "contains a NUL character or a lone surrogate.")
        if isinstance(value, int | float) and not -1e308 < value < 1e308:
            raise _invalid(path, "is not JSON: a number must be finite.")
        if not isinstance(value, str | int | float | None):
            raise _invalid(path, f"is not JSON: it is of type {type(value).__name__}.")
        return value

    return json.dumps(plain(schema, ()))


@lru_cache(maxsize=128)
def _parse(text: str) -> str:
    """Check and inline a schema. It returns JSON text, so that no caller can alter the cache."""
    from jsonschema.exceptions import best_match

    given = json.loads(text)
    draft = draft_of(given)
    schema = _Inliner(given).inline(given, (), ())
    if "$schema" in given and isinstance(schema, dict):
        schema = {"$schema": given["$schema"], **schema}
    text = _to_json(schema)
    if error := best_match(draft(draft.META_SCHEMA).iter_errors(schema)):
        problem = f"is invalid: {shorten(error.message, 200)}. A schema looks like {_EXAMPLE}."
        raise _invalid(tuple(error.absolute_path), problem)
    if not _describes_something(schema):
        raise _invalid((), f"describes nothing to extract. Write it like {_EXAMPLE}.")
    return text


def draft_of(schema: Mapping[str, Any]) -> Any:
    """Return the validator class for the draft that a schema names, by default 2020-12."""
    # jsonschema takes 4 MB, which a process that sees no schema need not pay.
    from jsonschema import Draft202012Validator, validators

    name = schema.get("$schema", "")
    if isinstance(name, str) and "draft-03" not in name:
        with suppress(ValueError):
            return validators.validator_for(schema, default=Draft202012Validator)
    raise _invalid(("$schema",), "must name JSON Schema draft 4 or later.")


def _describes_something(schema: Any) -> bool:
    return isinstance(schema, dict) and (
        any(schema.get(key) for key in ("properties", "items", "prefixItems", "x-selector"))
        or any(_describes_something(part) for key in _BRANCHES for part in schema.get(key, ()))
    )


class _Inliner:
    """Replaces each ``$ref`` by its target, and checks each subschema's own keywords."""

    def __init__(self, root: dict[str, Any]) -> None:
        self.root = root
        self.count = 0

    def inline(self, schema: Any, path: Path, trail: tuple[int, ...]) -> Any:
        self.count += 1
        if self.count > MAX_SUBSCHEMAS:
            raise _invalid(path, f"grows past the limit of {MAX_SUBSCHEMAS:,} subschemas.")
        if not isinstance(schema, dict):
            return schema
        if id(schema) in trail:
            raise _invalid(path, "has a recursive $ref. Write out the levels that you need.")
        if len(trail) >= MAX_NESTING:
            raise _invalid(path, f"is nested past the limit of {MAX_NESTING} subschemas deep.")
        trail = (*trail, id(schema))
        _check_keywords(schema, path)
        own = {
            key: self._keyword(key, value, (*path, key), trail)
            for key, value in schema.items()
            if key not in _SPENT_BY_INLINING
        }
        if "$ref" not in schema:
            return own
        return merge_schemas(self.inline(self._target(schema["$ref"], path), path, trail), own)

    def _keyword(self, key: str, value: Any, path: Path, trail: tuple[int, ...]) -> Any:
        if key in _NAMED_SUBSCHEMAS and isinstance(value, dict):
            return {name: self.inline(part, (*path, name), trail) for name, part in value.items()}
        if key in _SUBSCHEMAS and isinstance(value, list):
            return [self.inline(part, (*path, index), trail) for index, part in enumerate(value)]
        return self.inline(value, path, trail) if key in _SUBSCHEMAS else value

    def _target(self, ref: object, path: Path) -> dict[str, Any]:
        if not isinstance(ref, str) or not (ref == "#" or ref.startswith("#/")):
            problem = "must be local, such as '#/$defs/Name'. Nothing remote is fetched"
            raise _invalid(path, f"has a $ref that {problem}: {ref!r}.")
        with suppress(LookupError):
            target = follow_pointer(self.root, unquote(ref[1:]))
            if isinstance(target, bool):
                return {} if target else {"not": {}}
            if isinstance(target, dict):
                return target
        raise _invalid(path, f"has a $ref that points to no schema: {ref!r}.")


def merge_schemas(base: Mapping[str, Any], extra: Mapping[str, Any]) -> dict[str, Any]:
    """Lay ``extra`` over ``base``. Properties and required names add up."""
    merged = {**base, **extra}
    match base.get("properties"), extra.get("properties"):
        case dict(first), dict(second):
            merged["properties"] = first | second
            for name in first.keys() & second.keys():
                if isinstance(first[name], dict) and isinstance(second[name], dict):
                    merged["properties"][name] = merge_schemas(first[name], second[name])
    match base.get("required"), extra.get("required"):
        case list(names), list(more) if all(isinstance(name, str) for name in names + more):
            merged["required"] = list(dict.fromkeys(names + more))
    return merged


def _check_keywords(schema: dict[str, Any], path: Path) -> None:
    for key in _UNSUPPORTED:
        if key in schema:
            raise _invalid(path, f"uses {key}, which is not supported.")
    # JSON Schema ignores what it does not know, so these slips would only give empty results.
    for key in schema:
        if (slip := _OWN_KEYWORD.fullmatch(key)) and key != (meant := f"x-{slip[1].lower()}"):
            raise _invalid(path, f"uses {key}. Write {meant}.")
    if schema.get("type") == "array" and "properties" in schema:
        raise _invalid(path, 'is an array with properties. Put them under "items".')
    if RULES in schema:
        try:
            check_rules(schema[RULES])
        except ValueError as error:
            raise _invalid((*path, RULES), f"cannot be used: {error}") from error
    if "x-selector" in schema:
        field = _invalid((*path, "x-selector"), "").message.rstrip()
        check_selector(field, schema["x-selector"], relative=True, max_length=MAX_EXPRESSION_LENGTH)
    for key, check in {"x-attribute": _check_attribute, "pattern": _check_pattern}.items():
        if key in schema:
            field = _invalid((*path, key), "").message.rstrip()
            check_text(field, schema[key], max_length=MAX_EXPRESSION_LENGTH)
            try:
                check(schema[key])
            except (ValueError, regex.error, RecursionError) as error:
                raise _invalid((*path, key), f"cannot be used: {error}") from error


def _check_attribute(name: str) -> None:
    if not regex.fullmatch(r"""[^\s"'<>/={}\p{Cc}]+""", name):
        raise ValueError(f"{name!r} is not the name of an attribute.")
    if name in ("innerHTML", "outerHTML"):
        raise ValueError("markup is never returned. Leave x-attribute out to read the text.")


def _check_pattern(pattern: str) -> None:
    # Compiling unrolls each repeat's minimum, and has no timeout.
    counts = [int(count) for count in regex.findall(r"(?<!\))\{(\d+)", pattern)]
    groups = [int(count or 2) or 1 for count in regex.findall(r"\)(?:\{(\d+)|\+)", pattern)]
    if max([1, *counts]) * math.prod(groups) > MAX_PATTERN_REPEATS:
        raise ValueError(f"its repeats multiply past the limit of {MAX_PATTERN_REPEATS:,}.")
    regex.compile(pattern)
