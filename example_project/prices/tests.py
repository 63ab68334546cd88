from django.core import mail
from django.test import TestCase, override_settings
from django_browser_ops.testing import check_watch, fake_browser

from prices.watching import watch_price

URL = "https://tea.example/sencha"
PAGE = "<h1>Sencha</h1><p class=price>${}</p>"


@override_settings(MANAGERS=[("Buyer", "buyer@example.com")])
class WatchTests(TestCase):
    def test_only_a_new_price_is_mailed(self):
        with fake_browser(pages := {}):
            job = watch_price(URL, every=3600)
            for price in ("12.00", "12.00", "9.50"):
                pages[URL] = PAGE.format(price)
                check_watch(job)
        [message] = mail.outbox
        self.assertIn("to 9.5", message.body)
