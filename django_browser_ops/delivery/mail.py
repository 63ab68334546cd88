"""Sending a notice as a mail. It is plain text, so nothing from a page becomes markup."""

import re

from django.core.mail import EmailMessage
from django.urls import NoReverseMatch, reverse
from django.utils.text import Truncator

from django_browser_ops.conf import conf
from django_browser_ops.delivery.outbox import Failure
from django_browser_ops.delivery.wording import word
from django_browser_ops.models import Delivery
from django_browser_ops.values.urls import parse_url

MAX_SUBJECT_LENGTH = 150
MAX_DETAIL_LENGTH = 20_000

# Control characters, and those that reverse the order in which text is shown.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def send(delivery: Delivery) -> Failure | None:
    """Hand a delivery's mail to Django's mail backend, and return why that failed."""
    try:
        is_sent = _message(delivery).send()
    except OSError as error:  # SMTP's errors are among these.
        return Failure(f"The mail was not sent: {_printable(repr(error)):.300}")
    return None if is_sent else Failure("The mail backend did not send it.")


def _message(delivery: Delivery) -> EmailMessage:
    wording = word(delivery)
    lines = [wording.opening, "", f"Page: {delivery.url}"]
    if link := _admin_link(delivery):
        lines.append(f"Details: {link}")
    if detail := wording.detail[:MAX_DETAIL_LENGTH]:
        # Indented, so that a page's words cannot pass for ours.
        lines += ["", *(f"    {line}".rstrip() for line in detail.splitlines())]
    if len(wording.detail) > MAX_DETAIL_LENGTH:
        lines += ["", "The rest is left out. The admin shows all of it."]
    return EmailMessage(
        subject=_one_line(wording.subject),
        body=_printable("\n".join([*lines, ""])),
        to=[delivery.recipient],
        headers={
            "Message-ID": f"<{delivery.pk}@django-browser-ops>",
            "Auto-Submitted": "auto-generated",
        },
    )


def _admin_link(delivery: Delivery) -> str | None:
    if not conf.site_url:
        return None
    try:
        path = reverse(delivery.about_view, args=[delivery.about_id])
    except NoReverseMatch:  # The admin is optional.
        return None
    return parse_url(conf.site_url).href.rstrip("/") + path


def _one_line(text: str) -> str:
    # A mail program would decode what follows "=?" as an encoded word.
    line = " ".join(_printable(text[: 4 * MAX_SUBJECT_LENGTH]).split()).replace("=?", "= ?")
    return Truncator(line).chars(MAX_SUBJECT_LENGTH)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)
