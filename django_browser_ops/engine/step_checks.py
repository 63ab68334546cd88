"""Refuses a step that the browser would not carry out as it is written."""

from collections.abc import Sequence

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.values.action import Action


def check_length(targets: Targets, number: int, action: Action, filled: Action) -> None:
    """Raise ``InvalidInput`` if a text is too long for its field. ``filled`` has the secrets."""
    if action.method != "fill" or (limit := targets.exceeded_maxlength(filled)) is None:
        return
    # The limit would tell something about a secret's length.
    detail = "" if action.secret_names else f" of {limit}"
    raise InvalidInput(
        f"Step {number}: the text is longer than the maxlength{detail} "
        f"that {targets.field_name(action)} allows."
    )


def check_required(targets: Targets, earlier: Sequence[Action], action: Action) -> None:
    """Raise ``InvalidInput`` if a step submits a form with a required field that nothing fills."""
    if any(step.method in ("click", "press") for step in earlier):
        return  # It may have ticked a box, or opened another page.
    if names := targets.missing_fields(action, earlier):
        raise InvalidInput(
            f"Step {len(earlier) + 1}: the browser would not send the form. "
            f"Required and empty: {', '.join(names)}."
        )
