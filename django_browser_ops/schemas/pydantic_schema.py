"""Adds a model's ``pydantic_rules`` to its JSON Schema. Importing this needs Pydantic."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, model_json_schema
from pydantic_core import to_jsonable_python

from django_browser_ops.schemas.pydantic_rules import CONSTRAINTS, CORE_TYPES, PYTHON_TYPES, RULES


def with_rules(schema: Any, model: type[BaseModel]) -> Any:
    """Return a model's own JSON Schema, changed in nothing but the rules that are added."""
    return _copy_rules(schema, model_json_schema(model, schema_generator=_RuleWriter))


def _copy_rules(plain: Any, ruled: Any) -> Any:
    """Copy rules where both schemas have one structure.

    They differ if the model writes its own schema, or where Pydantic merges a union's branches
    that are equal but for their rules.
    """
    if isinstance(plain, dict) and isinstance(ruled, dict):
        copy = {key: _copy_rules(value, ruled.get(key)) for key, value in plain.items()}
        is_alike = all(plain.get(key) == ruled.get(key) for key in ("type", "format"))
        return copy | {RULES: ruled[RULES]} if RULES in ruled and is_alike else copy
    if isinstance(plain, list) and isinstance(ruled, list) and len(plain) == len(ruled):
        return list(map(_copy_rules, plain, ruled))
    return plain


class _RuleWriter(GenerateJsonSchema):
    """Pydantic's schema generator, which also writes down each type's rules."""

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        written = super().generate_inner(schema)
        target = (
            self.resolve_ref_schema(written) if "ref" in schema and _is_core(schema) else written
        )
        if rules := self._rules(schema, target):
            for branch in target.get("anyOf", [target]):
                branch.setdefault(RULES, to_jsonable_python(rules))
        return written

    def _rules(self, schema: Any, written: JsonSchemaValue) -> dict[str, Any] | None:
        kind = schema["type"]
        if kind == "str":
            # A string's own limits are in JSON Schema, but not those of the model's config.
            config = self._config
            limits = {"min_length": config.str_min_length, "max_length": config.str_max_length}
            limits = {key: limit for key, limit in limits.items() if limit and key not in schema}
            return {"type": kind} | limits if limits else None
        if _is_core(schema):
            return {"type": kind} | {key: schema[key] for key in schema if key in CONSTRAINTS}
        if kind == "function-wrap" and schema["schema"]["type"] in ("url", "multi-host-url"):
            # Pydantic's URL classes write their inner schema without this generator's help.
            return self._rules(schema["schema"], written)
        if kind.startswith("function-") or kind == "lax-or-strict":
            owner = getattr(schema.get("function", {}).get("function"), "__self__", None)
            name = written.get("format") or getattr(owner, "__name__", None)
            return {"type": name} if name in PYTHON_TYPES else None
        return None

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> JsonSchemaValue:
        """Return no rules. The model's own generator has dealt with this type."""
        return {}

    def emit_warning(self, kind: Any, detail: str) -> None:
        """Say nothing, because the model's own generator has warned."""


def _is_core(schema: Any) -> bool:
    return schema["type"] in CORE_TYPES
