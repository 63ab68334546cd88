"""Finding an action's target in a page, and recording its identity."""

import re

import cssselect
from ada_url import URL
from lxml import etree

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading import tree
from django_browser_ops.reading.candidates import control_role
from django_browser_ops.reading.names import Labels, accessible_name
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.surroundings import FIELDS, is_editable, text_around, totals_of
from django_browser_ops.reading.tree import Element
from django_browser_ops.values.action import Action
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.target import Target

MAX_TEXT_CHARS = 3_000
MAX_VALUE_CHARS = 200

_ROLES = {
    "fill": ("textbox", "searchbox", "spinbutton", "slider", "combobox"),
    "check": ("checkbox", "radio", "switch"),
}
# Most hidden fields are tokens that change with each visit. These say what is bought, or for whom.
_TELLING_NAME = re.compile(
    r"price|amount|total|currency|qty|quantity|sku|product|item|plan|recipient|payee|account|iban"
    r"|^to$",
    re.IGNORECASE,
)
_TOKEN_NAME = re.compile(r"csrf|xsrf|token|nonce|session|signature|timestamp", re.IGNORECASE)
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;?]*)=[^&?]*")


class Targets:
    """Raises ``InvalidInput``, naming the selector, unless an action has one visible target."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._labels = Labels(snapshot.root)
        self._totals = totals_of(snapshot)

    def of(self, action: Action) -> Target:
        snapshot, element = self._snapshot, self._find(action.selector)
        role = control_role(element) or "element"
        is_select = element.tag == "select"
        if role not in _ROLES.get(action.method, (role,)) or (
            action.method in ("fill", "select") and is_select != (action.method == "select")
        ):
            raise InvalidInput(f"{action.selector!r} is a {role}, where {action.method} is no use.")
        form = self._form_of(element)
        text = text_around(snapshot, element, form)
        layout = snapshot.layout(element)
        return Target(
            selector=snapshot.selector(element),
            role=role,
            name=self._name_of(element),
            page_origin=URL(snapshot.url).origin,
            destination=self._destination(element, form),
            choice=", ".join(self._option(element, each) for each in action.arguments if is_select),
            text=text[:MAX_TEXT_CHARS],
            text_digest=digest_of(text),
            totals=self._totals,
            key=self._key(element),
            values={} if form is None else self._values(form),
            box=[layout.x, layout.y, layout.width, layout.height] if layout else [],
        )

    def _find(self, selector: str) -> Element:
        try:
            matches = self._snapshot.select(selector)
        except (cssselect.SelectorError, etree.Error, RecursionError) as error:
            raise InvalidInput(
                f"{selector!r} is not a selector that can be used: {error}"
            ) from None
        match list(filter(tree.is_visible, matches)):
            case [element]:
                return element
            case []:
                why = "is hidden" if matches else "is missing from the page"
                raise InvalidInput(f"The target {selector!r} {why}.")
            case several:
                raise InvalidInput(f"The target {selector!r} is ambiguous: {len(several)} match.")

    def _name_of(self, element: Element) -> str:
        if is_editable(element):  # Its text is its value.
            return element.get("aria-label", "")
        return accessible_name(self._snapshot, element, self._labels.of(element))

    def _form_of(self, element: Element) -> Element | None:
        owner = element.get("form")
        if owner is None:
            nearest = next(element.iterancestors("form", "iframe", "frame"), None)
            return nearest if nearest is not None and nearest.tag == "form" else None
        return next((f for f in self._snapshot.root.iter("form") if f.get("id") == owner), None)

    def _destination(self, element: Element, form: Element | None) -> str:
        link = next((e for e in (element, *element.iterancestors("a")) if e.get("href")), None)
        if link is not None:
            method, address = "GET", link.get("href", "")
        elif form is not None:
            # Enter in a field submits the form through its first button.
            button = element if _submits(element) else next(filter(_submits, form.iter()), form)
            method = button.get("formmethod") or form.get("method") or "GET"
            address = button.get("formaction") or form.get("action", "")
        else:
            return ""
        url = (self._snapshot.absolute(address, element) or address).partition("#")[0]
        url = _PARAMETER.sub(lambda m: f"{m[1]}=…" if _TOKEN_NAME.search(m[1]) else m[0], url)
        return f"{method.upper()[:10]} {url}"

    def _option(self, select: Element, wanted: str) -> str:
        for option in select.iter("option"):
            if wanted in (option.get("value"), label := self._snapshot.text(option)):
                return label
        raise InvalidInput(f"{self._snapshot.selector(select)!r} has no option {wanted!r}.")

    def _key(self, element: Element) -> str:
        return element.get("name") or self._snapshot.selector(element)

    def _values(self, form: Element) -> dict[str, str]:
        values: dict[str, list[str]] = {}
        for element in form.iter(*FIELDS):
            if value := self._value(element):
                values.setdefault(self._key(element), []).append(value[:MAX_VALUE_CHARS])
        return {key: ", ".join(each) for key, each in values.items()}

    def _value(self, element: Element) -> str:
        name, role = element.get("name", ""), control_role(element)
        if role in ("checkbox", "radio"):  # Often hidden behind a styled label.
            return element.get("value", "on") if element.get("checked") is not None else ""
        is_telling = _TELLING_NAME.search(name) and not _TOKEN_NAME.search(name)
        if role == "button" or not (tree.is_visible(element) or is_telling):
            return ""
        if element.tag == "select":
            return ", ".join(map(self._snapshot.text, element.findall(".//option[@selected]")))
        return element.get("value") or element.text or ""


def _submits(element: Element) -> bool:
    default = "submit" if element.tag == "button" else ""
    kind = element.get("type", default).lower()
    return element.tag in ("button", "input") and kind in ("submit", "image")
