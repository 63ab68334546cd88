"""Refuses a step that the browser would not carry out as it is written."""

from collections.abc import Sequence

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.values.action import Action


def check_value(targets: Targets, number: int, action: Action, filled: Action) -> None:
    """Raise ``InvalidInput`` if a field cannot take its value. ``filled`` has the secrets."""
    problem = ""
    if action.method == "upload" and len(action.arguments) > 1 and targets.takes_one_file(action):
        problem = f"{targets.field_name(action)} takes only one file"
    elif action.method != "fill":
        return
    elif example := targets.wanted_format(filled):
        problem = f"{targets.field_name(action)} takes a value that is written like {example}"
    elif (limit := targets.exceeded_maxlength(filled)) is not None:
        # The limit would tell something about a secret's length.
        detail = "" if action.secret_names else f" of {limit}"
        field = targets.field_name(action)
        problem = f"the text is longer than the maxlength{detail} that {field} allows"
    if problem:
        raise InvalidInput(f"Step {number}: {problem}.")


def check_required(targets: Targets, earlier: Sequence[Action], action: Action) -> None:
    """Raise ``InvalidInput`` if a step submits a form with a required field that nothing fills."""
    if any(step.may_submit for step in earlier):
        return  # It may have ticked a box, or opened another page.
    if names := targets.missing_fields(action, earlier):
        raise InvalidInput(
            f"Step {len(earlier) + 1}: the browser would not send the form. "
            f"Required and empty: {', '.join(names)}."
        )
