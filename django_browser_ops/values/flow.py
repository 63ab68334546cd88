"""The terms of a proposal beside its steps, and the checks of their arguments."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, Literal, Self

from django_browser_ops.errors import InvalidInput
from django_browser_ops.selectors import check_selector
from django_browser_ops.values.action import Action
from django_browser_ops.values.arguments import parse_seconds
from django_browser_ops.values.files import CapturedFile
from django_browser_ops.values.parameters import Choices, parameter_names, parse_choices

MAX_USES = 1_000_000
MAX_DAYS = 3_650
_AMOUNT = re.compile(r"\d{1,15}(\.\d{1,4})?", re.ASCII)


@dataclass(frozen=True, slots=True, kw_only=True)
class Flow:
    """What a proposal allows, and what it needs. ``propose`` documents each argument.

    Attributes:
        max_total: The amount and the currency's code.
        total: The selector of the sum to pay, or ``False`` if the steps pay nothing.
        params: The choices that are declared for parameters.
        confirmed_by: A selector.
        files: For each name that a step uploads, the file's own ``name``, ``size`` and ``sha256``.
        uses: How often a standing approval may be invoked.
        expires_in: Seconds.
    """

    max_total: tuple[str, str] | None = None
    total: str | Literal[False] | None = None
    params: dict[str, Choices] | None = None
    confirmed_by: str | None = None
    files: dict[str, dict[str, Any]] | None = None
    uses: int | None = None
    expires_in: float | None = None

    @classmethod
    def parse(
        cls,
        actions: Sequence[Action],
        *,
        max_total: object = None,
        total: object = None,
        params: object = None,
        confirmed_by: object = None,
        files: Mapping[str, CapturedFile] | None = None,
        uses: int | None = None,
        expires_in: object = None,
    ) -> Self:
        _check_steps(actions)
        if total is False and (max_total is not None or any(step.pays for step in actions)):
            raise InvalidInput("total=False says that nothing is paid. Drop max_total and pays.")
        if uses is None and (names := parameter_names(actions)):
            raise InvalidInput(f"{{{{param:{names[0]}}}}} needs a standing approval. Pass uses.")
        if uses is not None and (type(uses) is not int or not 1 <= uses <= MAX_USES):
            raise InvalidInput(f"uses must be a whole number from 1 to {MAX_USES:,}.")
        return cls(
            max_total=None if max_total is None else _parse_ceiling(max_total),
            total=total if total is None or total is False else check_selector("total", total),
            params=None if params is None else parse_choices(params, actions) or None,
            confirmed_by=(
                None if confirmed_by is None else check_selector("confirmed_by", confirmed_by)
            ),
            files=_describe_files(files or {}, actions) or None,
            uses=uses,
            expires_in=(
                None
                if expires_in is None
                else parse_seconds("expires_in", expires_in, lowest=1, highest=MAX_DAYS * 86_400)
            ),
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        total: dict[str, Any] = {}
        if "max_total" in stored:
            total["max_total"] = tuple(stored["max_total"])
        return cls(**{**stored, **total})

    def to_dict(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value is not None}


def paying_step(actions: Sequence[Action]) -> int:
    """Return the index of the step that is marked ``pays``, or else of the last that acts."""
    marked = [index for index, step in enumerate(actions) if step.pays]
    acting = [index for index, step in enumerate(actions) if step.method not in ("wait", "hover")]
    return (marked or acting or [0])[-1]


def _check_steps(actions: Sequence[Action]) -> None:
    if any(step.repeat > 1 for step in actions):
        raise InvalidInput("Only the steps of a read can repeat. An approved one runs once.")
    if any(step.optional for step in actions):
        raise InvalidInput("Only a step of a login or a read can be optional.")
    paying = [step for step in actions if step.pays]
    if len(paying) > 1 or any(step.method in ("wait", "hover") for step in paying):
        raise InvalidInput("Only one step can be marked pays, and it cannot be a wait or a hover.")


def _parse_ceiling(value: object) -> tuple[str, str]:
    match value:
        case [str() | int() | float() | Decimal() as amount, str(currency)]:
            figure, code = str(amount).strip(), currency.strip().upper()
            if _AMOUNT.fullmatch(figure) and re.fullmatch("[A-Z]{3}", code):
                return figure, code
    raise InvalidInput(
        f'max_total must be an amount and a currency, such as ("25.00", "USD"), not {value!r:.60}.'
    )


def _describe_files(
    files: Mapping[str, CapturedFile], actions: Sequence[Action]
) -> dict[str, dict[str, Any]]:
    uploaded = {name for step in actions if step.method == "upload" for name in step.arguments}
    if missing := uploaded - files.keys():
        raise InvalidInput(f"A step uploads {min(missing)!r:.80}, which files lacks.")
    if unused := files.keys() - uploaded:
        raise InvalidInput(f"files has {min(unused)!r:.80}, which no step uploads.")
    return {
        key: {"name": file.name, "size": len(file.content), "sha256": file.digest}
        for key, file in files.items()
    }
