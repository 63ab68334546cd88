"""What markdown leaves out about a page's controls: which are disabled, and what they offer."""

from collections.abc import Set

from django_browser_ops.reading.actions.accessible_names import Labels, accessible_name
from django_browser_ops.reading.actions.candidates import control_role, is_styled_box
from django_browser_ops.reading.snapshot import Element, Snapshot, tree


def control_states(snapshot: Snapshot, root: Element, *, skip: Set[Element]) -> list[str]:
    """Return a line for each control that is disabled, and for each choice in a ``<select>``."""
    labels = Labels(snapshot.root)
    stated = [each for each in root.iter("*") if each.tag == "select" or _is_disabled(each)]
    shown = set(snapshot.among(stated, root))
    lines = []
    for control in stated:
        is_shown = control in shown or (control.tag == "input" and is_styled_box(control, labels))
        is_left_out = any(each in skip for each in (control, *control.iterancestors()))
        if is_left_out or not is_shown or not (role := control_role(control)):
            continue
        name = accessible_name(snapshot, control, labels.of(control)) or role
        lines += [f"Disabled: {name}"] * _is_disabled(control)
        if control.tag == "select":
            for option in filter(tree.is_visible, control.iter("option")):
                state = " (disabled)" if _is_disabled(option) else ""
                lines.append(f"Choice of {name}: {snapshot.text(option)}{state}")
    return lines


def _is_disabled(element: Element) -> bool:
    if element.get("disabled") is not None or element.get("aria-disabled") == "true":
        return True
    if element.tag == "a":  # A link has no such attribute.
        return "disabled" in element.get("class", "").split()
    if element.tag not in ("button", "input", "option", "select", "textarea"):
        return False
    groups = element.iterancestors("fieldset", "optgroup")
    return any(each.get("disabled") is not None for each in groups)
