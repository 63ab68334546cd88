from unittest import mock

from django.conf import settings
from django.test import Client, TestCase, override_settings


class DebugPageTests(TestCase):
    @override_settings(DEBUG=True)
    def test_it_shows_no_gift_card(self):
        client = Client(raise_request_exception=False, EXAMPLE_GIFT_CARD=settings.SHOP_GIFT_CARD)
        with (
            mock.patch("shop.views._products", side_effect=RuntimeError),
            self.assertLogs("django"),
        ):
            response = client.get("/shop/products.json")
        self.assertContains(response, "SHOP_GIFT_CARD", status_code=500)
        self.assertNotContains(response, settings.SHOP_GIFT_CARD, status_code=500)
