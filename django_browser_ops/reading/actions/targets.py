"""Finds an action's target in a page, and records what identifies it."""

import re
from collections.abc import Sequence

from ada_url import URL

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions import constraints
from django_browser_ops.reading.actions.candidates import control_role
from django_browser_ops.reading.actions.controls import Controls, role_of
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.values.action import Action
from django_browser_ops.values.target import Target

MAX_VALUE_CHARS = 200
MAX_NAMED_FIELDS = 10

TOKEN_NAME = re.compile(r"csrf|xsrf|token|nonce|session|signature|timestamp", re.IGNORECASE)
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;?]*)=[^&?]*")


class Targets:
    """Finds and describes the targets of actions in one page."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.controls = Controls(snapshot)
        self._labels = self.controls.labels
        self._forms = {form.get("id"): form for form in snapshot.root.findall(".//form")[::-1]}

    def of(self, action: Action) -> Target:
        """Return an action's target. Raise ``InvalidInput`` unless one element suits."""
        return self.describe(self.controls.find(action), action)

    def describe(
        self, element: Element, action: Action, *, hidden: bool = False, varies: bool = False
    ) -> Target:
        """Return what an element is, is called, and sends where.

        Args:
            element: The step's element.
            action: The step.
            hidden: Whether to describe it as one that an earlier step has yet to show.
            varies: Whether the option that it selects is a parameter.
        """
        snapshot, chooses = self._snapshot, action.method == "select" and not varies
        layout = snapshot.layout(element)
        destination = self._destination(element, self.form_of(element))
        return Target(
            selector=snapshot.selector(element),
            role=role_of(element, action),
            name=self.controls.name_of(element, in_markup=hidden),
            page_origin=URL(snapshot.url).origin,
            destination=destination,
            goes_to_own_page=destination.partition(" ")[2] == _without_tokens(snapshot.url),
            sends=_sends(element),
            choice=self._choice(element, action.arguments) if chooses else "",
            key=self.key(self.control_of(element)),
            box=[layout.x, layout.y, layout.width, layout.height] if layout else [],
            seen="hidden" if hidden else "shown",
        )

    def exceeded_maxlength(self, fill: Action) -> int | None:
        """Return the ``maxlength`` of a fill's target if its text is longer than that."""
        return constraints.exceeded_maxlength(self._find(fill), fill.arguments[0])

    def wanted_format(self, fill: Action) -> str:
        """Return an example of what a fill's target takes, if it would refuse the text."""
        return constraints.wanted_format(self._find(fill), fill.arguments[0])

    def takes_one_file(self, upload: Action) -> bool:
        return self._find(upload).get("multiple") is None

    def field_name(self, action: Action) -> str:
        """Return how a message names the field that an action sets."""
        return self._field_name(self._find(action))

    def missing_fields(self, action: Action, earlier: Sequence[Action]) -> list[str]:
        """Name the empty required fields of the form that an action submits, but for those set."""
        element = self._find(action)
        form = self.form_of(element)
        if form is None or not constraints.validates(form, element, action):
            return []
        fields = [each for each in self.fields(element, form) if self.form_of(each) is form]
        touched = {self.key(self._find(step)) for step in earlier}
        missing = {}
        for field in fields:
            key = self.key(field)
            if key not in touched and constraints.lacks_required_value(field, fields):
                missing[key] = self._field_name(field)
                if len(missing) == MAX_NAMED_FIELDS:
                    break
            if field.get("type") == "radio" and field.get("required") is not None:
                touched.add(key)  # One look at a group is enough.
        return list(missing.values())

    def _field_name(self, field: Element) -> str:
        name, key = self.controls.name_of(field), self.key(field)
        return f'the field "{name}" ("{key}")' if name not in ("", key) else f'the field "{key}"'

    def _find(self, action: Action) -> Element:
        return self.controls.find(action, hidden_too=True)

    def form_of(self, element: Element) -> Element | None:
        owner = element.get("form")
        if owner is None:
            nearest = next(element.iterancestors("form", *tree.FRAMES), None)
            return nearest if nearest is not None and nearest.tag == "form" else None
        return self._forms.get(owner)

    def _destination(self, element: Element, form: Element | None) -> str:
        link = next((e for e in (element, *element.iterancestors("a")) if e.get("href")), None)
        if link is not None:
            method, address = "GET", link.get("href", "")
        elif form is not None:
            # Enter in a field submits the form through its first button.
            button = (
                element
                if constraints.is_submit_button(element)
                else next(filter(constraints.is_submit_button, form.iter()), form)
            )
            method = button.get("formmethod") or form.get("method") or "GET"
            address = button.get("formaction") or form.get("action", "")
        else:
            return ""
        url = _without_tokens(self._snapshot.absolute(address, element) or address)
        return f"{method.upper()[:10]} {url}"

    def _choice(self, select: Element, wanted: Sequence[str]) -> str:
        if len(wanted) > 1 and select.get("multiple") is None:
            raise InvalidInput(f"{self._snapshot.selector(select)!r} takes only one option.")
        return ", ".join(self._option(select, each) for each in wanted)

    def _option(self, select: Element, wanted: str) -> str:
        for option in select.iter("option"):
            label = self._snapshot.text(option)
            if wanted in (option.get("value"), label) and option.get("disabled") is None:
                return label
        selector = self._snapshot.selector(select)
        raise InvalidInput(f"{selector!r} has no option {wanted!r} that can be chosen.")

    def control_of(self, element: Element) -> Element:
        """Return the field that a label belongs to, or else the element itself."""
        label = element if element.tag == "label" else next(element.iterancestors("label"), None)
        if label is None or element.tag in tree.FIELDS:
            return element
        fields = self._snapshot.root.iter(*tree.FIELDS)
        return next((field for field in fields if label in self._labels.of(field)), element)

    def key(self, field: Element) -> str:
        """Return a field's name. Boxes that share a name are told apart by their values."""
        if not (name := field.get("name")):
            return self._snapshot.selector(field)
        value = field.get("value", "on") if field.get("type") == "checkbox" else "on"
        return name if value == "on" else f"{name}={value[:MAX_VALUE_CHARS]}"

    def fields(self, element: Element, record: Element) -> list[Element]:
        """Return the fields of an element's form, or else those nearby that a script may read."""
        root, form = self._snapshot.root, self.form_of(element)
        if form is None:
            scope = root if record is element else record
            return [field for field in scope.iter(*tree.FIELDS) if self.form_of(field) is None]
        name = form.get("id")
        joined = (e for e in root.iter(*tree.FIELDS) if name is not None and e.get("form") == name)
        return list(dict.fromkeys([*form.iter(*tree.FIELDS), *joined]))


def _without_tokens(url: str) -> str:
    page = url.partition("#")[0]
    return _PARAMETER.sub(lambda m: f"{m[1]}=…" if TOKEN_NAME.search(m[1]) else m[0], page)


def _sends(element: Element) -> str:
    """Return the name and value that a control submits, which tell look-alike controls apart."""
    name = element.get("name", "")
    if not name or TOKEN_NAME.search(name):
        return ""
    is_fixed = control_role(element) in ("button", "checkbox", "radio")
    return (f"{name}={element.get('value', '')}" if is_fixed else name)[:MAX_VALUE_CHARS]
