"""The parameters of a standing approval: ``{{param:name}}`` in its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.action import MAX_ARGUMENT_LENGTH, PARAMETER, Action
from django_browser_ops.values.text import check_text


def parameter_names(actions: Sequence[Action]) -> list[str]:
    """Return the names that the steps' arguments refer to, each once."""
    found = (PARAMETER.findall(argument) for action in actions for argument in action.arguments)
    return list(dict.fromkeys(name for names in found for name in names))


def check_placement(actions: Sequence[Action], *fixed: str | None) -> None:
    """Raise ``InvalidInput`` if a parameter could be anything but text that is typed or chosen."""
    texts = list(fixed)
    for action in actions:
        texts += [action.selector, action.expect]
        texts += () if action.method in ("fill", "select") else action.arguments
    if any(PARAMETER.search(text or "") for text in texts):
        raise InvalidInput("{{param:name}} may stand only in the arguments of fill and select.")


def parse_params(values: object, actions: Sequence[Action]) -> dict[str, str]:
    """Return a caller's values, if there is exactly one text for each parameter."""
    if not isinstance(values, Mapping):
        raise InvalidInput(f"params must be a dict of texts by name, not {type(values).__name__}.")
    names = parameter_names(actions)
    if missing := [name for name in names if name not in values]:
        raise InvalidInput(f"params lacks {', '.join(missing)}.")
    if unknown := [name for name in values if name not in names]:
        raise InvalidInput(f"params has {unknown[0]!r:.80}, which no step refers to.")
    params = {
        name: check_text(
            f"params[{name!r}]", values[name], max_length=MAX_ARGUMENT_LENGTH, allow_blank=True
        )
        for name in names
    }
    for action in actions:
        with_params(action, params)  # An argument has a limit, too.
    return params


def with_params(action: Action, params: Mapping[str, str]) -> Action:
    """Fill in each ``{{param:name}}`` that has a value."""
    filled = [PARAMETER.sub(lambda m: params.get(m[1], m[0]), each) for each in action.arguments]
    return replace(action, arguments=filled)
