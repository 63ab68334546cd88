"""Finds the alerts and field errors that a page is showing."""

import re
from collections.abc import Iterator
from itertools import islice

from django_browser_ops.reading.actions.accessible_names import Labels, accessible_name
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_QUOTE_CHARS = 300
MAX_INVALID_FIELDS = 50
MAX_UNMARKED_CHARS = 150

_NEVER_MESSAGES = {"a", "button", "code", "pre", "svg", *tree.FIELDS}
_ERROR_MARKS = {"danger", "error", "errorlist", "errornote", "errors", "failure", "invalid"}
_ALERT_MARKS = {"alert", "callout", "flash", "message", "notice", "notification", "toast"}
_COLOUR_MARKS = {"destructive", "red", "warning"}
_SUCCESS_MARKS = {"confirmation", "positive", "success", "valid"}
_BAD_NEWS = re.compile(
    r"\b(not|no longer|cannot|\w+n['’]t|unable|unsuccessful\w*|fail\w*|errors?|invalid|incorrect"
    r"|wrong|expired|declined|denied|refused|rejected|required|missing|must|sorry|unavailable"
    r"|unfortunately|but|however|already|try again|out of stock|sold out|nicht|pas)\b",
    re.IGNORECASE,
)
_HARMLESS_NEGATION = re.compile(
    r"\b(will not|won['’]t) be (billed|charged)\b"
    r"|\b(do not|don['’]t) (close|forget|hesitate|need|refresh|reply|share|worry)\b"
    r"|\b(did|have)(n['’]t| not) (get|received?)\b[^.?]{0,40}\?",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\b(has expired|something went wrong|could(n['’]t| not) (be \w+ed|process|complete)"
    r"|(is|was|has been) (declined|rejected|invalid|incorrect|not valid|unsuccessful)"
    r"|(booking|login|order|payment|submission|transaction) (declined|failed))\b"
    r"|^(incorrect|invalid) \w",
    re.IGNORECASE,
)
_HYPOTHETICAL = re.compile(r"\b(if|when|once|unless|until|in case|should|why)\b|\?", re.IGNORECASE)
_RECORDS_AND_PROSE = ("article", "aside", "blockquote", "details", "footer", "li", "nav", "table")
_GOOD_NEWS = re.compile(
    r"\b(success\w*|thanks?|saved|added|applied|updated|created|placed|sent|submitted|received"
    r"|confirmed|completed|accepted|booked|subscribed|deleted|removed|done|welcome|(logged|signed)"
    r" (in|out|up)|(order|payment) complete|erfolgreich|danke?|merci|succès|gracias|éxito)\b",
    re.IGNORECASE,
)


def complaints(snapshot: Snapshot) -> list[str]:
    """Return the text of each visible alert or field error, but not of success messages."""
    found = list(_messages(snapshot))
    said = " ".join(found)
    found += [text for text in _field_errors(snapshot, said) if text not in said]
    return [text[:MAX_QUOTE_CHARS] for text in found]


def is_good_news(text: str) -> bool:
    """Return whether a message is worded as a success."""
    return bool(_GOOD_NEWS.search(text)) and not _is_bad_news(text)


def _is_bad_news(text: str) -> bool:
    return bool(_BAD_NEWS.search(_HARMLESS_NEGATION.sub("", text)))


def _messages(snapshot: Snapshot) -> Iterator[str]:
    # An element such as <div class="has-error"> wraps a field, and the message is further in.
    wrappers: set[Element] = set()
    for element in snapshot.root.iter(*tree.FIELDS, "main", "body"):
        holder = element if tree.is_visible(element) else None
        while holder is not None and holder not in wrappers:
            wrappers.add(holder)
            holder = holder.getparent()
    pending = [snapshot.root]
    while pending:
        element = pending.pop()
        if element.tag in _NEVER_MESSAGES:
            continue
        if element not in wrappers and _complains(snapshot, element):
            if re.search(r"[^\W\d]{2}", text := snapshot.text(element)):
                yield text
        else:
            pending += snapshot.children(element)[::-1]


def _complains(snapshot: Snapshot, element: Element) -> bool:
    marks = _marks(element)
    if marks & _SUCCESS_MARKS:
        return False
    if marks & _ERROR_MARKS and not marks & {"boundary", "btn", "no"}:
        return True
    is_alert = tree.role_of(element) in ("alert", "alertdialog")
    is_alert |= element.get("aria-live") == "assertive" or {"alert", "warning"} <= marks
    if not (is_alert or marks & _ALERT_MARKS or tree.role_of(element) == "status"):
        return _is_unmarked_refusal(snapshot, element, is_coloured=bool(marks & _COLOUR_MARKS))
    inner = set[str]().union(*map(_marks, islice(snapshot.elements(element), 20)))
    if inner & (_SUCCESS_MARKS | _ERROR_MARKS) and (not is_alert or inner & _SUCCESS_MARKS):
        return False  # Its parts are judged one by one.
    text = snapshot.text(element)
    if is_alert and "info" not in marks:
        return not is_good_news(text)
    return len(text) <= MAX_QUOTE_CHARS and _is_bad_news(text)


def _is_unmarked_refusal(snapshot: Snapshot, element: Element, *, is_coloured: bool) -> bool:
    """Return whether a short text that is not marked as a message is worded as a refusal."""
    own = tree.collapse("".join([element.text or "", *(child.tail or "" for child in element)]))
    if not own or len(own) > MAX_UNMARKED_CHARS or _HYPOTHETICAL.search(own):
        return False
    if not (_REFUSAL.search(own) or (is_coloured and _is_bad_news(own))):
        return False
    # A list of past orders, or a post, tells of other failures than this step's.
    is_elsewhere = any(
        each.tag in _RECORDS_AND_PROSE for each in (element, *element.iterancestors())
    )
    return not is_elsewhere and len(snapshot.text(element)) <= MAX_UNMARKED_CHARS


def _marks(element: Element) -> set[str]:
    # A class such as "invalid:border-red" is a style for a state that the element may not be in.
    names = [name for name in element.get("class", "").split() if ":" not in name]
    if element.tag not in (*tree.HEADINGS, "section"):  # Their ids repeat the heading's words.
        names += [element.get("id", ""), element.get("data-type", "")]
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", " ".join(names))}


def _field_errors(snapshot: Snapshot, said: str) -> Iterator[str]:
    """Yield the message of each invalid field, or its name if the page has ``said`` nothing."""
    fields = snapshot.root.iterfind(".//*[@aria-invalid='true']")
    labels = Labels(snapshot.root)
    for field in islice(filter(tree.is_visible, fields), MAX_INVALID_FIELDS):
        messages = labels.referred_to(field, "aria-errormessage")
        if not messages and not said:  # A description may be only the field's help text.
            messages = labels.referred_to(field, "aria-describedby")
        if texts := [
            text for each in messages if tree.is_visible(each) and (text := snapshot.text(each))
        ]:
            yield " ".join(texts)
        elif not said:
            yield f"{accessible_name(snapshot, field, labels.of(field)) or 'A field'} is invalid"
