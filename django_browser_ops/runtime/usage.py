"""The count of an operation's calls to a language model."""

from dataclasses import dataclass


@dataclass(slots=True)
class Usage:
    """What an operation has spent on a model so far."""

    model_calls: int = 0
    tokens: int = 0

    def record(self, tokens: int) -> None:
        self.model_calls += 1
        self.tokens += tokens
