"""The page of a crawl with ``since`` lists its changes."""

from django.urls import reverse

from tests.admin.pages import document
from tests.crawling.pages import serve


def test_each_change_is_listed_by_its_kind(admin_client, crawled, site):
    start = serve(site, {"/": ["/old"], "/old": []})
    first = crawled(start, render="never")
    serve(site, {"/": ["/new"], "/new": []})
    job = crawled(start, render="never", since=first.pk)
    shown = admin_client.get(reverse("admin:django_browser_ops_crawl_change", args=[job.pk]))
    cells = document(shown).xpath("//section[h2='Changes']//td[2]")
    assert ["".join(cell.itertext()).split() for cell in cells] == [
        ["Added", site.url("/new")],
        ["Changed", start],
        ["Removed", site.url("/old")],
    ]
