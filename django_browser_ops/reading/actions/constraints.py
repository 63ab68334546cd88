"""Tells from a page's markup that the browser would cut a text short or refuse to send a form."""

from collections.abc import Sequence

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.values.action import Action

_BUTTONS = ("button", "image", "reset", "submit")
_NEVER_MISSING = (*_BUTTONS, "color", "hidden", "range")
_WITHOUT_MAXLENGTH = ("color", "date", "datetime-local", "month", "number", "range", "time", "week")


def has_scripts(snapshot: Snapshot) -> bool:
    """Return whether a script could react to a step, and so change what its form allows."""
    return any(
        (element.tag == "script" and "json" not in _type(element))
        or any(str(name).startswith("on") for name in element.attrib)
        for element in snapshot.root.iter()
    )


def exceeded_maxlength(field: Element, text: str) -> int | None:
    """Return the field's ``maxlength`` if the text is longer than that."""
    limit = field.get("maxlength", "").strip()
    if field.tag not in ("input", "textarea") or _type(field) in _WITHOUT_MAXLENGTH:
        return None
    if not (limit.isascii() and limit.isdigit() and len(limit) < 10):
        return None
    # Browsers count UTF-16 code units, and a line break as one.
    length = len(text.replace("\r\n", "\n").encode("utf-16-le", "surrogatepass")) // 2
    return int(limit) if length > int(limit) else None


def is_submit_button(element: Element) -> bool:
    kind = element.get("type", "submit" if element.tag == "button" else "").lower()
    return element.tag in ("button", "input") and kind in ("submit", "image")


def validates(form: Element, element: Element, action: Action) -> bool:
    """Return whether this action on the element makes the browser validate the form."""
    presses_enter = action.method == "press" and action.arguments[0] == "Enter"
    button = None
    if action.method == "click" or presses_enter:
        button = next(filter(is_submit_button, (element, *element.iterancestors("button"))), None)
    if presses_enter and element.tag == "input" and _type(element) not in _BUTTONS:
        button = next(filter(is_submit_button, form.iter()), None)
    if button is None:
        return False
    return not (_has(form, "novalidate") or _has(button, "formnovalidate"))


def lacks_required_value(field: Element, fields: Sequence[Element]) -> bool:
    """Return whether a required field is certainly empty. ``fields`` are those of its form."""
    kind = _type(field)
    if not _has(field, "required") or _has(field, "readonly") or kind in _NEVER_MISSING:
        return False
    if any(_has(each, "disabled") for each in (field, *field.iterancestors("fieldset"))):
        return False
    if kind == "radio" and (name := field.get("name")):
        return not any(_has(each, "checked") for each in fields if each.get("name") == name)
    if kind in ("checkbox", "radio"):
        return not _has(field, "checked")
    if field.tag == "select":
        options = field.findall(".//option")
        chosen = [option for option in options if _has(option, "selected")]
        if _has(field, "multiple"):
            return not chosen
        # Only a first option without a value is a placeholder.
        return all(
            option is options[0] and not option.get("value", tree.text_of(option.itertext()))
            for option in chosen or options[:1]
        )
    # A snapshot never has a password's value.
    return kind != "password" and not (field.get("value") or field.text)


def _type(element: Element) -> str:
    return element.get("type", "").lower()


def _has(element: Element, attribute: str) -> bool:
    return element.get(attribute) is not None
