import json
from email import message_from_bytes, policy
from smtplib import SMTPServerDisconnected
from unittest import mock

from django.core.mail import EmailMessage

from django_browser_ops import run, watch
from django_browser_ops.api.maintenance import send_again
from django_browser_ops.models import Delivery
from django_browser_ops.testing import check_watch, perform_waiting
from tests.delivery.receivers import MAIL, asked


def test_a_pages_text_stays_text(site, mailoutbox):
    def serve(name):
        product = json.dumps({"@context": "https://schema.org", "@type": "Product", "name": name})
        html = f'<script type="application/ld+json">{product}</script><p>A fine thing.</p>'
        return site.serve("/mug", html)

    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    watched = asked(
        serve("Mug"), watch, kind="extract", schema=schema, every=3600, notify=MAIL, delay=0
    )
    check_watch(watched)
    serve("=?utf-8?q?Cup?= \u001b[2J\u202e <b>Jug</b>\r\nBcc: other@example.com")
    check_watch(watched)
    [mail] = mailoutbox
    read = message_from_bytes(mail.message().as_bytes(), policy=policy.default)
    assert (read["Bcc"], read.get_content_type()) == (None, "text/plain")
    assert "name: Mug → = ?utf-8?q?Cup?=" in read["Subject"]
    assert not {"\x1b", "\u202e"} & {*read["Subject"], *read.get_content()}
    assert "\nBcc" not in read.get_content()


def test_a_mail_that_fails_is_kept_and_sent_under_its_id(page, mailoutbox):
    with mock.patch.object(EmailMessage, "send", side_effect=SMTPServerDisconnected("Try later")):
        asked(page, run, notify=MAIL)
    delivery = Delivery.objects.get(state="pending")
    assert "Try later" in delivery.error
    send_again(delivery.pk)
    perform_waiting()
    assert str(delivery.pk) in mailoutbox[0].message()["Message-ID"]
