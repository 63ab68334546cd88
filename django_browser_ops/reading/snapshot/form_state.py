"""Gives a snapshot's fields the state that a browser gives them when it loads their markup."""

from itertools import islice

from django_browser_ops.reading.snapshot.tree import Element

_TRIMMED = ("email", "url")
_AS_WRITTEN = ("button", "checkbox", "hidden", "image", "radio", "reset", "submit")


def set_initial_state(root: Element) -> None:
    """Set ``value``, ``checked`` and ``selected`` as a browser reports them, without passwords."""
    chosen: dict[tuple[Element | None, str], Element] = {}
    for field in root.iter("input"):
        kind = field.get("type", "").lower()
        _set(field, "value", _value(field, kind) or None)
        if field.get("checked") is None:
            continue
        field.set("checked", "")
        if kind == "radio" and (name := field.get("name")):
            group = next(field.iterancestors("form", "html"), None), name
            if group in chosen:
                _set(chosen[group], "checked", None)
            chosen[group] = field
    for select in root.iter("select"):
        _choose_options(select)


def _value(field: Element, kind: str) -> str:
    if kind in ("file", "password"):
        return ""
    value = field.get("value", "on" if kind in ("checkbox", "radio") else "")
    if kind in _AS_WRITTEN:
        return value
    value = value.replace("\n", "").replace("\r", "")
    return value.strip() if kind in _TRIMMED else value


def _choose_options(select: Element) -> None:
    options = list(select.iter("option"))
    marked = [option for option in options if option.get("selected") is not None]
    chosen = marked
    if select.get("multiple") is None:
        is_drop_down = select.get("size", "").strip() in ("", "0", "1")
        enabled = (option for option in options if is_drop_down and option.get("disabled") is None)
        chosen = marked[-1:] or list(islice(enabled, 1))
    for option in marked:
        _set(option, "selected", None)
    for option in chosen:
        _set(option, "selected", "")


def _set(element: Element, name: str, value: str | None) -> None:
    if value is None:
        element.attrib.pop(name, "")
    else:
        element.set(name, value)
