"""Taking secrets out of a snapshot, before cutting or converting text can disguise them."""

from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.values.redaction import Redactor


def scrub(snapshot: Snapshot, redactor: Redactor) -> Snapshot:
    if not redactor:
        return snapshot
    for element in snapshot.root.iter():
        element.text = element.text and redactor.text(element.text)
        element.tail = element.tail and redactor.text(element.tail)
        for name, value in element.items():
            if not str(name).startswith("_") and redactor.finds(str(value)):
                element.set(name, redactor.text(str(value)))
    snapshot.title = redactor.text(snapshot.title)
    snapshot.plain_text = snapshot.plain_text and redactor.text(snapshot.plain_text)
    return snapshot


def holders_of_secrets(snapshot: Snapshot, redactor: Redactor) -> list[Element]:
    """The visible elements that show a secret, and password fields, which show its length."""
    return [
        element
        for element in snapshot.elements(snapshot.root)
        if element.get("type", "").lower() == "password"
        or redactor.finds(_shown(snapshot, element))
    ]


def _shown(snapshot: Snapshot, element: Element) -> str:
    texts = [node for node in snapshot.content(element) if isinstance(node, str)]
    return "".join([*texts, *(element.get(name, "") for name in ("value", "placeholder", "alt"))])
