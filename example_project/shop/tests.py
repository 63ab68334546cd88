from unittest import mock

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client, TestCase, override_settings

from shop import accounts


class ShopTests(TestCase):
    def test_public_pages_show_who_is_logged_in(self):
        self.assertNotContains(self.client.get("/shop/"), 'id="shopper"')
        self.client.cookies[accounts.COOKIE] = accounts.new_session(User.objects.create_user("a"))
        for page in ("/shop/", "/shop/products/earl-grey/"):
            self.assertContains(self.client.get(page), 'id="shopper"')

    def test_only_a_tea_in_stock_links_to_its_order_forms(self):
        for form in ("order", "checkout"):
            self.assertContains(self.client.get("/shop/products/earl-grey/"), f"/{form}/")
            self.assertNotContains(self.client.get("/shop/products/silver-needle/"), f"/{form}/")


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
