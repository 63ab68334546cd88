"""What a step would make a browser ask for, on a page that runs no script."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from django_browser_ops.reading.actions.constraints import is_submit_button
from django_browser_ops.reading.links import web_url
from django_browser_ops.reading.snapshot import Element, Snapshot, tree
from django_browser_ops.values.action import Action

_UNSENT = ("button", "file", "image", "reset", "submit")


class Navigation(NamedTuple):
    """A URL, and the encoded fields if they are posted to it."""

    url: str
    posted: str | None = None


def navigation_of(page: Snapshot, action: Action, entered: dict[str, str]) -> Navigation | None:
    """Return where a step leads. If it sets a field, record the value in ``entered``, by name."""
    [target] = page.select(action.selector)
    if (name := target.get("name")) and (value := _value_set(page, target, action)) is not None:
        entered[name] = value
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


def _value_set(page: Snapshot, field: Element, action: Action) -> str | None:
    if action.method == "fill":
        return action.arguments[0]
    if action.method == "select":
        labelled = (each for each in field.iter("option") if page.text(each) == action.arguments[0])
        return next((each.get("value") for each in labelled), None) or action.arguments[0]
    is_ticked = action.method in ("check", "click") and field.get("type") in ("checkbox", "radio")
    return field.get("value") if is_ticked else None


def _fields(
    page: Snapshot, form: Element, button: Element | None, entered: dict[str, str]
) -> Iterator[tuple[str, str]]:
    for field in form.iter(*tree.FIELDS, "button"):
        name, kind, value = field.get("name"), field.get("type"), field.get("value", "")
        if not name or field.get("disabled") is not None:
            continue
        if field.tag == "button" or kind in _UNSENT:
            values = [value] * (field is button)
        elif kind in ("checkbox", "radio"):
            is_kept = field.get("checked") is not None and (kind != "radio" or name not in entered)
            values = [value] * (is_kept or entered.get(name) == value)
        elif name in entered:
            values = [entered[name]]
        elif field.tag == "select":
            values = [e.get("value", page.text(e)) for e in field.iterfind(".//option[@selected]")]
        else:
            values = [value or field.text or ""]
        yield from ((name, each) for each in values)
