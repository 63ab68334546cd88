from django.test import TestCase
from django.urls import reverse
from django_browser_ops.testing import fake_browser

from manual.indexing import copy_manual

MANUAL = "https://tea.example/manual/"
PAGES = {
    MANUAL: "<h1>Manual</h1><p>Start with <a href=water>the water</a>.</p>",
    f"{MANUAL}water": "<h1 id=heat>Heat</h1><p>Green tea wants cooler water.</p>",
}


@fake_browser(PAGES)
class SearchTests(TestCase):
    def test_a_crawled_passage_is_found_with_its_link(self):
        copy_manual(MANUAL).wait()
        found = self.client.get(reverse("manual:search"), {"q": "green"})
        self.assertContains(found, f"{MANUAL}water#heat")
