"""Flattens a parsed schema into shapes, each of which has one type and no alternatives."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice, product
from typing import Any

from django_browser_ops.schemas.parsing import merge_schemas
from django_browser_ops.schemas.pointers import json_pointer

# Unions inside allOf multiply, so the number of shapes is limited.
MAX_SHAPES = 64
MAX_DESCRIPTION = 300

_URL_FORMATS = {"uri", "uri-reference", "iri", "iri-reference", "url"}
_TYPES = {
    dict: "object",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}


@dataclass(frozen=True)
class Shape:
    """One form that a value may take.

    Its parts are cached, since every item of a list uses them.
    """

    type: str
    keywords: dict[str, Any]

    @cached_property
    def properties(self) -> dict[str, list["Shape"]]:
        named = self.keywords.get("properties", {})
        return {name: shapes_of(schema) for name, schema in named.items()}

    @cached_property
    def pointers(self) -> dict[str, str]:
        """The JSON pointer from an object to each of its properties."""
        return {name: json_pointer([name]) for name in self.properties}

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(self.keywords.get("required", ()))

    @cached_property
    def wording(self) -> tuple[str, str]:
        """The start of its title and of its description."""
        title, description = (str(self.keywords.get(key, "")) for key in ("title", "description"))
        return title[:MAX_DESCRIPTION], description[:MAX_DESCRIPTION]

    @property
    def is_selected(self) -> bool:
        return "x-selector" in self.keywords or "x-attribute" in self.keywords

    @property
    def is_url(self) -> bool:
        return self.keywords.get("format") in _URL_FORMATS

    @property
    def is_dated(self) -> bool:
        return self.keywords.get("format") in ("date", "date-time", "time", "duration")

    def item(self, index: int) -> list["Shape"]:
        return self._items[min(index, len(self._items) - 1)]

    @cached_property
    def without_item_selector(self) -> "Shape":
        """This array with its items' selector moved up to it, after that has found the items."""
        branches = [
            {key: value for key, value in shape.keywords.items() if key != "x-selector"}
            | {"type": shape.type}
            for shape in self.item(0)
        ]
        moved = {"x-selector": self.item(0)[0].keywords.get("x-selector")}
        items = {"items": {"anyOf": branches}, "prefixItems": []}
        return Shape(self.type, self.keywords | moved | items)

    @cached_property
    def _items(self) -> list[list["Shape"]]:
        leading, rest = self.keywords.get("prefixItems", []), self.keywords.get("items", {})
        if isinstance(rest, list):
            leading, rest = rest, self.keywords.get("additionalItems", {})
        inherited = {key: value for key, value in self.keywords.items() if key == "x-attribute"}
        return [shapes_of({"allOf": [inherited, schema]}) for schema in [*leading, rest]]


def shapes_of(schema: Any) -> list[Shape]:
    """Return the forms that a schema allows, in its own order."""
    return [
        Shape(name, keywords) for keywords in _flatten(schema) for name in _type_names(keywords)
    ]


def first_shape(shapes: list[Shape]) -> Shape | None:
    """Return the first shape that is not null."""
    return next((shape for shape in shapes if shape.type != "null"), None)


def type_of(value: object) -> str:
    return _TYPES.get(type(value), "string")


def _flatten(schema: Any) -> list[dict[str, Any]]:
    if not isinstance(schema, dict):
        return [{}] if schema else []
    choices = [_flatten(part) for part in schema.get("allOf", ())]
    for key in ("anyOf", "oneOf"):
        if key in schema:
            choices.append([flat for part in schema[key] for flat in _flatten(part)])
    own = {key: value for key, value in schema.items() if key not in ("allOf", "anyOf", "oneOf")}
    return [reduce(merge_schemas, parts) for parts in islice(product(*choices, [own]), MAX_SHAPES)]


def _type_names(keywords: dict[str, Any]) -> list[str]:
    if declared := keywords.get("type"):
        return [declared] if isinstance(declared, str) else declared
    if "properties" in keywords or "required" in keywords:
        return ["object"]
    if "items" in keywords or "prefixItems" in keywords:
        return ["array"]
    options = [keywords["const"]] if "const" in keywords else keywords.get("enum", [""])
    return list(dict.fromkeys(map(type_of, options)))
