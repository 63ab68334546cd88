from datetime import UTC, datetime

import lxml.html
from django.template.loader import render_to_string
from django.utils import translation

from django_browser_ops.admin.charts import outcome_chart
from django_browser_ops.monitoring import Hour


def drawn(*outcomes):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    chart = outcome_chart([Hour(start=start, outcomes=each, mean_seconds=1) for each in outcomes])
    html = render_to_string("admin/django_browser_ops/operation/chart.html", {"chart": chart})
    return [(bar.get("y"), bar.get("height")) for bar in lxml.html.fromstring(html).iter("rect")]


def test_bars_stand_on_one_another_in_any_language():
    with translation.override("de"):
        bars = drawn({"ok": 3, "unknown": 0, "error": 1})

    assert bars == [("25.00%", "75.00%"), ("0.00%", "25.00%")]


def test_one_error_among_thousands_still_shows():
    assert drawn({"ok": 9_000}, {"error": 1})[1] == ("98.50%", "1.50%")
