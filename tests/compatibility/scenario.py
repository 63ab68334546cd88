"""A small shop and what a host asks of it, in nothing but released names."""

import json

from pydantic_ai import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel

from django_browser_ops import Action, Budget, Context
from django_browser_ops.backends import FakeBackend, FakePage

URL = "https://shop.test/"
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(8) + (1280).to_bytes(4)
PAGE = """<html lang=en><title>Stool</title><h1>Ash stool</h1><p class=by>Birchson</p>
<form method=post action=/order><p>Total: $20.00</p>
<label>Note <input name=note></label><button>Buy</button></form>"""
STEPS = [Action("fill", "[name=note]", ["Ring twice"]), Action("click", "button")]
HEADING = {"type": "object", "properties": {"name": {"type": "string", "x-selector": "h1"}}}
ARTISAN = {"type": "object", "properties": {"artisan": {"type": "string"}}, "required": ["artisan"]}

CALLS = {
    "inspected": {"kind": "inspect", "url": URL, "capture": ["screenshot"]},
    "extracted": {"kind": "extract", "url": URL, "schema": HEADING},
    "learned": {"kind": "extract", "url": URL, "schema": ARTISAN, "run_id": "with a model"},
    "failed": {"kind": "inspect", "url": f"{URL}gone"},
    "cancelled": {"kind": "inspect", "url": URL},
    "abandoned": {"kind": "inspect", "url": URL},
    "waiting": {
        "kind": "inspect",
        "url": URL,
        "budget": Budget(max_seconds=30),
        "instruction": "Buy it",
        "max_bytes": 100_000,
        "wait_for": "h1",
        "content": "main",
        "capture": ["screenshot"],
        "scroll": 2,
    },
}

backend = FakeBackend(
    {
        URL: FakePage(PAGE, files={"screenshot": PICTURE}),
        f"{URL}order": "<h1>Thank you</h1>",
        f"{URL}gone": FakePage(status=404),
    }
)


def arguments(key):
    return {"actor_id": "user:1", "run_id": "run:1", "idempotency_key": key} | CALLS[key]


def proposal(key):
    return {
        "actor_id": "user:1",
        "run_id": "run:1",
        "idempotency_key": key,
        "url": URL,
        "actions": STEPS,
    }


async def _answer(messages, info):
    answer = {"artisan": {"value": "Birchson", "quote": "Birchson"}}
    return ModelResponse([TextPart(json.dumps(answer))])


def context(*, actor_id, run_id):
    model = FunctionModel(_answer) if run_id == "with a model" else None
    return Context(actor_id=actor_id, run_id=run_id, backend=backend, model=model, consent=True)
