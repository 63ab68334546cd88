"""The JSON Schema validator, with safer forms of some keywords, and with Pydantic's rules."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import regex
from jsonschema import FormatChecker, ValidationError, validators
from referencing import Registry

from django_browser_ops.schemas.parsing import draft_of
from django_browser_ops.schemas.pointers import json_pointer
from django_browser_ops.schemas.pydantic_rules import RULES, broken_rule
from django_browser_ops.values.canonical import canonical_json

PATTERN_SECONDS = 2.0


def problems_in(data: object, schema: Mapping[str, Any]) -> Iterator[str]:
    """Yield a short description of each way in which the data breaks the schema."""
    keywords = {
        "pattern": _Patterns().check,
        "multipleOf": _multiple_of,
        "uniqueItems": _unique,
        "discriminator": _tagged,
        RULES: _pydantic_rules,
    }
    checker = validators.extend(draft_of(schema), keywords)(  # type: ignore[no-untyped-call]
        schema, registry=Registry(), format_checker=FormatChecker(["date", "email", "uuid"])
    )
    return _problems(checker.iter_errors(data))


class _Patterns:
    """Checks ``pattern`` keywords within one shared time limit, so slow matches cannot add up."""

    def __init__(self) -> None:
        self.seconds = PATTERN_SECONDS

    def check(self, _: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
        if not isinstance(value, str):
            return
        started = time.thread_time()
        try:
            found = regex.search(pattern, value, timeout=max(self.seconds, 0), concurrent=True)
            problem = "" if found else f"{value!r} does not match {pattern!r}"
        except TimeoutError:
            problem = f"the pattern {pattern!r} took too long"
        self.seconds -= time.thread_time() - started
        if problem:
            yield ValidationError(problem)


def _multiple_of(checker: Any, divisor: float, value: Any, _: Any) -> Iterator[ValidationError]:
    # In binary floating point, 19.99 is no multiple of 0.01.
    if checker.is_type(value, "number") and (
        not -math.inf < value < math.inf or Fraction(str(value)) % Fraction(str(divisor))
    ):
        yield ValidationError(f"{value} is not a multiple of {divisor}")


def _unique(_: Any, wanted: bool, value: Any, __: Any) -> Iterator[ValidationError]:
    # The stock check compares every pair of objects.
    if wanted and isinstance(value, list) and len(set(map(canonical_json, value))) < len(value):
        yield ValidationError("its items are not unique")


def _tagged(_: Any, discriminator: Any, value: Any, __: Any) -> Iterator[ValidationError]:
    # A tag with a default is not "required", yet Pydantic needs it to choose the model.
    tag = discriminator.get("propertyName") if isinstance(discriminator, dict) else None
    if isinstance(tag, str) and isinstance(value, dict) and tag not in value:
        yield ValidationError(f"its discriminator {tag!r} is missing")


def _pydantic_rules(_: Any, __: Any, value: Any, schema: Any) -> Iterator[ValidationError]:
    if value is not None and (reason := broken_rule(value, schema)):
        yield ValidationError(reason)


def _problems(errors: Iterable[ValidationError]) -> Iterator[str]:
    for error in errors:
        path = tuple(error.absolute_path)
        place = json_pointer(path)[:120] or "the root"
        # For a nullable value, "is not null" says nothing. Report the other branch's errors.
        inner = [one for one in error.context or () if one.path or one.validator != "type"]
        if inner:
            yield from _problems(inner)
        elif error.validator == "required":
            required: Any = error.validator_value
            present: Any = error.instance
            # There is one error for each missing name, and only its message says which.
            name = next(n for n in required if n not in present and repr(n) in error.message)
            yield f"{json_pointer((*path, name))[:120]} is missing"
        elif error.instance is None and error.validator == "type":
            yield f"nothing was found for {place}"
        else:
            text = error.message
            text = text if len(text) <= 160 else f"{text[:70]} … {text[-80:]}"
            yield f"{place} is wrong ({text})"
