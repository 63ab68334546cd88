"""Tells from a page's markup that the browser would cut a text short or refuse to send a form."""

import re
from collections.abc import Sequence
from datetime import date

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.values.action import Action

_BUTTONS = ("button", "image", "reset", "submit")
_NEVER_MISSING = (*_BUTTONS, "color", "hidden", "range")
_WITHOUT_MAXLENGTH = ("color", "date", "datetime-local", "month", "number", "range", "time", "week")
_DAY, _TIME = r"\d{4}-\d\d-\d\d", r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,3})?)?"
# Whatever notation these fields show, their value has one.
_FORMATS = {
    "date": (_DAY, "2030-12-31"),
    "datetime-local": (f"{_DAY}T{_TIME}", "2030-12-31T14:30"),
    "month": (r"\d{4}-(0[1-9]|1[0-2])", "2030-12"),
    "number": (r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", "1234.5"),
    "time": (_TIME, "14:30"),
    "week": (r"\d{4}-W[0-5]\d", "2030-W52"),
}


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


def wanted_format(field: Element, text: str) -> str:
    """Return an example of the one notation that a field takes, if the text has another."""
    if field.tag != "input" or _type(field) not in _FORMATS or not (text := text.strip()):
        return ""
    pattern, example = _FORMATS[_type(field)]
    if not re.fullmatch(pattern, text, re.ASCII):
        return example
    try:
        date.fromisoformat(text[:10] if _type(field).startswith("date") else "2000-01-01")
    except ValueError:
        return example
    return ""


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
