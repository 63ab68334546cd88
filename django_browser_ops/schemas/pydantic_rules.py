"""The rules of Pydantic's types that JSON Schema cannot state, such as "has a time zone".

They travel in a schema under a keyword of their own, because a worker never sees the model class.
Digests leave the keyword out, so a model has the same digest as its plain JSON Schema.
"""

import json
from collections.abc import Mapping
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any

RULES = "x-pydantic-rules"

# Types that Pydantic's core checks, by their names in a core schema.
CORE_TYPES = {
    *("date", "time", "datetime", "timedelta", "decimal", "fraction", "complex"),
    *("url", "multi-host-url", "uuid", "json", "bytes", "str"),
}
BOUNDS = {"gt", "ge", "lt", "le", "multiple_of"}
CONSTRAINTS = {
    *BOUNDS,
    *("tz_constraint", "now_op", "now_utc_offset", "max_digits", "decimal_places", "version"),
    *("allowed_schemes", "host_required", "min_length", "max_length"),
}
# Types that Pydantic checks in Python, by their format or else their name. None of them reads a
# file or imports a module of the value's choosing, as FilePath and ImportString do.
PYTHON_TYPES = {
    "email": "pydantic:EmailStr",
    "name-email": "pydantic:NameEmail",
    "ipv4": "ipaddress:IPv4Address",
    "ipv6": "ipaddress:IPv6Address",
    "ipv4network": "ipaddress:IPv4Network",
    "ipv6network": "ipaddress:IPv6Network",
    "ipv4interface": "ipaddress:IPv4Interface",
    "ipv6interface": "ipaddress:IPv6Interface",
    "ipvanyaddress": "pydantic:IPvAnyAddress",
    "ipvanynetwork": "pydantic:IPvAnyNetwork",
    "ipvanyinterface": "pydantic:IPvAnyInterface",
    "base64": "pydantic:Base64Bytes",
    "base64url": "pydantic:Base64UrlBytes",
    "ByteSize": "pydantic:ByteSize",
}


def check_rules(rules: object) -> None:
    """Raise ``ValueError`` unless values can be checked against these rules."""
    try:
        _validator(json.dumps(rules))
    except Exception as error:
        raise ValueError("it is written for a Pydantic model's class. Leave it out.") from error


def broken_rule(value: object, keywords: Mapping[str, Any]) -> str | None:
    """Return Pydantic's reason to reject a value of this subschema, or ``None`` if it has none."""
    if RULES not in keywords:
        return None
    from pydantic_core import ValidationError

    try:
        _validator(json.dumps(keywords[RULES])).validate_json(json.dumps(value))
    except ValidationError as error:
        return error.errors()[0]["msg"]
    except ArithmeticError:
        return "Input is out of range"
    return None


def without_rules(schema: Any) -> Any:
    """Return a copy of a schema as Pydantic itself writes it."""
    if isinstance(schema, dict):
        return {key: without_rules(value) for key, value in schema.items() if key != RULES}
    return [without_rules(part) for part in schema] if isinstance(schema, list) else schema


@lru_cache(maxsize=256)
def _validator(text: str) -> Any:
    # Pydantic is optional, and only a model's schema has rules.
    from pydantic import TypeAdapter
    from pydantic_core import SchemaValidator

    rules = json.loads(text)
    if rules["type"] in PYTHON_TYPES:
        return TypeAdapter(resolve_name(PYTHON_TYPES[rules["type"]]))
    if rules["type"] not in CORE_TYPES or rules.keys() - {"type", *CONSTRAINTS}:
        raise ValueError(text)
    bare = SchemaValidator({"type": rules["type"]})
    bounds = {key: bare.validate_python(rules[key]) for key in rules.keys() & BOUNDS}
    return SchemaValidator(rules | bounds)
