"""A model that says what a test tells it to."""

import json

from pydantic_ai import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel

URL = "https://example.com/"
TEXT, NUMBER = {"type": "string"}, {"type": "number"}


class Scripted:
    def __init__(self, answer=None):
        self.answer = answer
        self.prompts = []
        self.asked_for = []
        self.model = FunctionModel(self._reply)

    @property
    def calls(self):
        return len(self.prompts)

    async def _reply(self, messages, info):
        self.prompts.append(messages[0].parts[0].content)
        self.instructions = messages[0].instructions
        schema = info.model_request_parameters.output_object.json_schema
        self.asked_for.append(list(schema["properties"]))
        return ModelResponse([TextPart(json.dumps(self.answer))])


def said(value, quote=None):
    return {"value": value, "quote": str(value) if quote is None else quote}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def list_of(items):
    return {"type": "array", "items": items}
