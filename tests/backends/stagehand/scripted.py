"""Models whose answer is a function of the prompt."""

import json
import re

from pydantic_ai import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from stagehand import LLMStructuredGenerateResult


class Script:
    def __init__(self, reply):
        self.prompts = []
        self._reply = reply

    @property
    def model(self):
        def respond(messages, info):
            answer = self._answer(messages[-1].parts[-1].content)
            return ModelResponse(parts=[TextPart(json.dumps(answer))])

        return FunctionModel(respond)

    async def callback(self, params):
        return LLMStructuredGenerateResult.model_validate(
            {
                "role": "assistant",
                "content": {"type": "text", "text": ""},
                "output_format": "json_schema",
                "structured_content": self._answer(params.messages[0].content.root.text),
                "usage": {"input_tokens": 700, "output_tokens": 30, "total_tokens": 730},
            }
        )

    def _answer(self, prompt):
        self.prompts.append(prompt)
        return self._reply(prompt)


def observing(*steps):
    """Each step is a line of the accessibility tree, a method and its arguments."""

    def element(prompt, step):
        line, method, *arguments = step
        node = re.search(rf"\[(\d+-\d+)\] {line}", prompt)[1]
        return {"elementId": node, "description": "?", "method": method, "arguments": arguments}

    return Script(lambda prompt: {"elements": [element(prompt, step) for step in steps]})
