"""The parameters of a standing approval: ``{{param:name}}`` in its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.action import MAX_ARGUMENT_LENGTH, PARAMETER, Action
from django_browser_ops.values.text import check_text

MAX_CHOICES = 1_000
MAX_NUMBER = 10**15

Choices: TypeAlias = list[str] | dict[str, int]
"""A parameter's declared texts, or the ``start``, ``stop`` and ``step`` of its range."""


def parameter_names(actions: Sequence[Action]) -> list[str]:
    """Return the names that the steps refer to, each once."""
    texts = (text for action in actions for text in (action.within or "", *action.arguments))
    return list(dict.fromkeys(name for text in texts for name in PARAMETER.findall(text)))


def record_varies(action: Action) -> bool:
    """Return whether a parameter chooses the record that a step acts on."""
    return bool(PARAMETER.search(action.within or ""))


def check_placement(actions: Sequence[Action], *fixed: str | None) -> None:
    """Raise ``InvalidInput`` if a parameter could be anything but text to type, choose or find."""
    texts = list(fixed)
    for action in actions:
        texts += [action.selector, action.expect]
        texts += () if action.method in ("fill", "select") else action.arguments
    if any(PARAMETER.search(text or "") for text in texts):
        raise InvalidInput(
            "{{param:name}} may stand only in within, and in the arguments of fill and select."
        )


def parse_choices(values: object, actions: Sequence[Action]) -> dict[str, Choices]:
    """Return the choices that a proposal declares for some of its parameters."""
    if not isinstance(values, Mapping):
        raise InvalidInput('params must be a dict of choices, such as {"size": ["S", "M"]}.')
    _check_known(values, parameter_names(actions))
    return {name: _choices(f"params[{name!r}]", choices) for name, choices in values.items()}


def _choices(name: str, given: object) -> Choices:
    if isinstance(given, range) and given and max(abs(given.start), abs(given.stop)) <= MAX_NUMBER:
        return {"start": given.start, "stop": given.stop, "step": given.step}
    if not isinstance(given, list | tuple) or not 1 <= len(given) <= MAX_CHOICES:
        raise InvalidInput(
            f"{name} must be a list of 1 to {MAX_CHOICES:,} texts, or a range of whole numbers "
            "with up to 15 digits that is not empty."
        )
    return [_text(name, each) for each in given]


def describe_choices(choices: Choices) -> str:
    if isinstance(choices, list):
        return f"one of {', '.join(f'“{each}”' for each in choices)}"
    numbers = _range(choices)
    steps = "" if abs(numbers.step) == 1 else f", in steps of {abs(numbers.step)}"
    return f"a whole number from {numbers[0]} to {numbers[-1]}{steps}"


def parse_params(
    values: object, actions: Sequence[Action], declared: Mapping[str, Choices] | None
) -> dict[str, str]:
    """Return a caller's values, if each parameter has exactly one, and it is among its choices."""
    if not isinstance(values, Mapping):
        raise InvalidInput(f"params must be a dict of texts by name, not {type(values).__name__}.")
    names = parameter_names(actions)
    if missing := [name for name in names if name not in values]:
        raise InvalidInput(f"params lacks {', '.join(missing)}.")
    _check_known(values, names)
    params = {name: _text(f"params[{name!r}]", values[name]) for name in names}
    for name, choices in (declared or {}).items():
        if not _is_among(params[name], choices):
            allowed = describe_choices(choices)
            raise InvalidInput(f"params[{name!r}] must be {allowed:.300}, as was approved.")
    for action in actions:
        with_params(action, params)  # An argument has a limit, too.
    return params


def with_params(action: Action, params: Mapping[str, str]) -> Action:
    """Fill in each ``{{param:name}}`` that has a value."""

    def filled(text: str) -> str:
        return PARAMETER.sub(lambda found: params.get(found[1], found[0]), text)

    within = action.within and filled(action.within)
    return replace(action, arguments=list(map(filled, action.arguments)), within=within)


def _check_known(values: Mapping[object, object], names: Sequence[str]) -> None:
    if unknown := [name for name in values if name not in names]:
        raise InvalidInput(f"params has {unknown[0]!r:.80}, which no step refers to.")


def _text(name: str, value: object) -> str:
    if type(value) is int and abs(value) <= MAX_NUMBER:
        return str(value)
    return check_text(name, value, max_length=MAX_ARGUMENT_LENGTH, allow_blank=True)


def _range(choices: dict[str, int]) -> range:
    return range(choices["start"], choices["stop"], choices["step"])


def _is_among(text: str, choices: Choices) -> bool:
    if isinstance(choices, list):
        return text in choices
    try:
        return text == str(int(text)) and int(text) in _range(choices)
    except ValueError:
        return False
