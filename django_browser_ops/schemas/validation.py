"""Validating extracted data against its schema."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.values.text import storable

MAX_PROBLEMS = 10


def check_data(data: object, schema: Mapping[str, Any]) -> None:
    """Raise ``SchemaMismatch`` naming what is missing or wrong. ``schema`` is a parsed one."""
    # jsonschema takes 4 MB, which a worker that only inspects need not pay.
    from django_browser_ops.schemas.validator import problems_in

    found = list(islice(problems_in(data, schema), MAX_PROBLEMS + 1))
    if found:
        listed = "; ".join(dict.fromkeys(found[:MAX_PROBLEMS]))
        more = "; and more" if len(found) > MAX_PROBLEMS else ""
        raise SchemaMismatch(storable(f"The data does not match the schema: {listed}{more}."))
