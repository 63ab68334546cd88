"""What a step would make a browser ask, and ask for, on a page that runs no script."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from django_browser_ops.reading.actions.constraints import is_submit_button
from django_browser_ops.reading.links import web_url
from django_browser_ops.reading.snapshot import Element, Snapshot, tree
from django_browser_ops.values.action import Action

_UNSENT = ("button", "file", "image", "reset", "submit")
_CONFIRM = re.compile(r"""\bconfirm\(\s*(["'`])(.+?)\1\s*\)""")

Entered = dict[str, list[str]]
"""The values of the fields that steps have changed, by name."""


class Navigation(NamedTuple):
    """A URL, and the encoded fields if they are posted to it."""

    url: str
    posted: str | None = None


def question_of(target: Element, action: Action) -> str:
    """Return what a click's ``onclick`` or ``onsubmit`` attribute would ask to confirm."""
    if action.method != "click":
        return ""
    forms = target.iterancestors("form") if is_submit_button(target) else ()
    handlers = [target.get("onclick", ""), *(form.get("onsubmit", "") for form in forms)]
    asked = _CONFIRM.search(" ".join(handlers))
    return asked[2] if asked else ""


def navigation_of(
    page: Snapshot, target: Element, action: Action, entered: Entered
) -> Navigation | None:
    """Return where a step leads. If it sets a field, record that in ``entered``."""
    if name := target.get("name"):
        _enter(page, target, name, action, entered)
    if action.method != "click" and (action.method, *action.arguments) != ("press", "Enter"):
        return None
    lineage = (target, *target.iterancestors())
    if (link := next((each for each in lineage if each.tag == "a"), None)) is not None:
        url = web_url(page, link, link.get("href", "").partition("#")[0])
        return Navigation(url) if url else None
    form = next(target.iterancestors("form"), None)
    button = next(filter(is_submit_button, lineage), None)
    is_enter = action.method == "press" and target.tag == "input"
    if form is None or (button is None and not is_enter):
        return None
    fields = urlencode(list(_fields(page, form, button, entered)))
    url = (web_url(page, form, form.get("action")) or page.url).partition("#")[0]
    if form.get("method", "").lower() == "post":
        return Navigation(url, fields)
    return Navigation(f"{url.partition('?')[0]}?{fields}")


def _enter(page: Snapshot, field: Element, name: str, action: Action, entered: Entered) -> None:
    if action.method == "fill":
        entered[name] = list(action.arguments)
    elif action.method == "select":
        by_label = {page.text(each): each.get("value") for each in field.iter("option")}
        entered[name] = [by_label.get(each) or each for each in action.arguments]
    elif action.method in ("check", "click") and field.get("type") == "radio":
        entered[name] = [_value_of_box(field)]
    elif action.method in ("check", "click") and field.get("type") == "checkbox":
        form = next(field.iterancestors("form"), page.root)
        boxes = (each for each in form.iterfind(".//input[@checked]") if each.get("name") == name)
        ticked, value = entered.get(name, list(map(_value_of_box, boxes))), _value_of_box(field)
        is_on = value not in ticked if action.method == "click" else "false" not in action.arguments
        entered[name] = [each for each in ticked if each != value] + [value] * is_on


def _value_of_box(box: Element) -> str:
    return box.get("value", "on")


def _fields(
    page: Snapshot, form: Element, button: Element | None, entered: Entered
) -> Iterator[tuple[str, str]]:
    for field in form.iter(*tree.FIELDS, "button"):
        name, kind, value = field.get("name"), field.get("type"), field.get("value", "")
        if not name or field.get("disabled") is not None:
            continue
        if field.tag == "button" or kind in _UNSENT:
            values = [value] * (field is button)
        elif kind in ("checkbox", "radio"):
            value = _value_of_box(field)
            is_on = value in entered[name] if name in entered else field.get("checked") is not None
            values = [value] * is_on
        elif name in entered:
            values = entered[name]
        elif field.tag == "select":
            values = [e.get("value", page.text(e)) for e in field.iterfind(".//option[@selected]")]
        else:
            values = [value or field.text or ""]
        yield from ((name, each) for each in values)
