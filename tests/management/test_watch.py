import json

import pytest

from django_browser_ops.models import Watch
from django_browser_ops.testing import check_watch, fake_browser

URL = "https://shop.test/"
SCHEMA = {"properties": {"price": {"type": "number", "x-selector": ".price"}}}


def test_a_watch_is_added_listed_and_shown_with_its_changes(call, file_of):
    schema = file_of(json.dumps(SCHEMA), name="price.json")
    rules = ("--every", "150m", "--when", "price falls", "--notify", "me@example.com")
    added = call("watch", "add", "shop.test", "--schema", schema, *rules)
    job = Watch.objects.get(pk=added.out.strip())
    assert "No worker is alive" in added.err
    with fake_browser(pages := {}):
        for price in (5, 4, 6):
            pages[URL] = f"<h1>Kettle</h1><p class=price>${price}</p>"
            check_watch(job)
    assert "every 2 h 30 min" in call("watch", "list").out
    [record] = call("watch", "list", "--json").records
    assert (record["when"], record["notify"]) == ({"price": "falls"}, ["me@example.com"])
    shown = call("watch", "show", "shop.test").out
    assert (shown.count("price: [-"), shown.count("(not announced)")) == (2, 1)
    assert call("watch", "show", job.pk, "--json").records[0]["value"] == {"price": 6}


def test_a_watch_is_changed_paused_checked_and_deleted(call, file_of):
    rules = ("--ignore", "Ad", "--notify", "me@example.com")
    name = call("watch", "add", "--urls", file_of("a.test", "b.test"), *rules).out.strip()
    call("watch", "change", name, "--every", "2d", "--notify", "")
    stored = Watch.objects.values_list("urls", "every", "ignore", "notify").get()
    assert stored == (["https://a.test/", "https://b.test/"], 172_800, ["Ad"], [])
    for task, status, state in [
        ("pause", 0, "paused"),
        ("check", 2, "paused"),
        ("resume", 0, "active"),
        ("check", 0, "active"),
        ("cancel", 0, "cancelled"),
    ]:
        assert (call("watch", task, name).status, Watch.objects.get().state) == (status, state)
    call("watch", "delete", name)
    assert not Watch.objects.exists()


def test_a_task_never_guesses_which_watch_is_meant(call):
    for actor in ("terminal", "terminal", "other"):
        name = call("watch", "add", URL, "--actor", actor).out.strip()
    assert "Several watches" in call("watch", "delete", URL).err
    assert "has no watch" in call("watch", "delete", name).err
    assert len(call("watch", "list", "--json").records) == 2
    assert len(call("watch", "list", "--json", "--all-actors").records) == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "Give either"),
        ((URL, "--every", "often"), "such as 45s"),
        ((URL, "--when", "price falls"), "needs a schema"),
        ((URL, "--max-age", "5"), "no max_age"),
    ],
)
def test_bad_input_names_its_cause(call, flags, message):
    ending = call("watch", "add", *flags)
    assert (ending.status, Watch.objects.count()) == (2, 0)
    assert message in ending.err
