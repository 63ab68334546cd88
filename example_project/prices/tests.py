from django.core import mail
from django.test import TestCase
from django_browser_ops.testing import check_watch, fake_browser

from prices.watching import watch_price

URL = "https://tea.example/sencha"
PAGE = "<h1>Sencha</h1><p class=price>${}</p>"


class WatchTests(TestCase):
    def test_only_a_fall_in_price_is_mailed(self):
        with fake_browser(pages := {}):
            job = watch_price(URL, every=3600)
            for price in ("12.00", "12.00", "9.50", "11.00"):
                pages[URL] = PAGE.format(price)
                check_watch(job)
        [message] = mail.outbox
        self.assertEqual(message.to, ["buyer@example.com"])
        self.assertIn("9.5", message.body)
