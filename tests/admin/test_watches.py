import json
from datetime import timedelta
from itertools import pairwise

from django.urls import reverse

from django_browser_ops import watch
from django_browser_ops.admin.plots import plots_of
from django_browser_ops.models import Watch
from django_browser_ops.values.diffs import data_diff, markdown_diff
from tests.admin.pages import document, text
from tests.crawling.pages import OWNER

SCHEMA = {"properties": {"price": {"type": "number"}}}


def url(name, *arguments):
    return reverse(f"admin:django_browser_ops_watch_{name}", args=arguments)


def watched(*values, **arguments):
    """A watch that has read these values an hour apart, and the last once more."""
    job = watch(**OWNER, url="https://shop.test/", every=3600, **arguments)
    for hours, (before, after) in enumerate(pairwise(values), 1):
        diff = (data_diff if arguments else markdown_diff)(before, after)
        job.changes.create(
            created_at=job.created_at + timedelta(hours=hours),
            before_json=json.dumps(before),
            after_json=json.dumps(after),
            diff_json=json.dumps(diff),
        )
    job.baseline_json = json.dumps(values[-1])
    job.checked_at = job.created_at + timedelta(hours=len(values))
    job.save()
    return job


def test_an_operator_starts_and_cancels_a_watch(admin_client):
    response = admin_client.post(url("add"), {"url": "shop.test", "minutes": 5}, follow=True)
    assert "None has been found" in text(response)
    job = Watch.objects.get()
    assert (job.url, job.every) == ("https://shop.test/", 300)
    admin_client.post(url("cancel", job.pk), {"post": "yes"})
    assert "cancelled" in text(admin_client.get(url("changelist"), {"state": "cancelled"}))
    assert Watch.objects.get().state == "cancelled"


def test_a_change_of_text_is_a_diff_that_stays_text(admin_client):
    job = watched("Tea\n\nOpen", "Tea\n\n<script>Shut</script>")
    page = document(admin_client.get(url("change", job.pk)))
    assert page.xpath("//del/text() | //ins/text()") == ["-Open", "+<script>Shut</script>"]


def test_a_change_of_data_is_a_table_with_a_plot(admin_client):
    job = watched({"price": 10}, {"price": 8}, schema=SCHEMA)
    page = document(admin_client.get(url("change", job.pk)))
    assert page.xpath("//table[@class='ops-diff']//td//text()") == ["/price", "10", "8"]
    assert page.xpath("//figure//path/@d") == ["M0.00 0.00H50.00L50.00 100.00H100.00"]


def test_a_plot_follows_an_item_that_moves_and_has_a_gap_where_it_is_gone():
    pot, cup = {"sku": "pot", "price": 5}, {"sku": "cup", "price": 1}
    readings = [pot, cup], [cup, pot | {"price": 7}], [cup], [pot, cup]
    [plot] = plots_of(watched(*readings, schema=SCHEMA, key="sku"))
    assert (plot.name, plot.lowest, plot.highest) == ("pot › price", 5, 7)
    assert plot.path == "M0.00 100.00H25.00L25.00 0.00H50.00M75.00 100.00H100.00"


def test_a_failing_watch_says_why(admin_client):
    job = watched("Tea")
    Watch.objects.update(failures=3, failure="The site answered with status 500.")
    shown = text(admin_client.get(url("change", job.pk)))
    assert "The last 3 checks failed. The site answered with status 500." in shown
    assert "failing" in text(admin_client.get(url("changelist")))


def test_a_viewer_can_change_nothing(staff):
    viewer, job = staff("view", model="watch"), watched("Tea")
    assert viewer.get(url("change", job.pk)).status_code == 200
    for address in (url("add"), *(url(name, job.pk) for name in ("cancel", "change", "delete"))):
        assert viewer.post(address, {"post": "yes"}).status_code == 403
    assert Watch.objects.get().state == "active"
