import subprocess

import pytest

from django_browser_ops.reading.snapshot import Snapshot, parse_limits
from django_browser_ops.reading.snapshot import snapshot as snapshot_module
from django_browser_ops.reading.snapshot.serializing import MAX_DEPTH

URL = "https://shop.test/"


def numbered(template, count):
    return "".join(template.format(n) for n in range(count))


COSTLY = {
    "nesting": "<div>" * 300_000,
    "nesting whose end tags are comments": "<div><!--</div>-->" * 100_000,
    "attributes of one tag": "<p" + numbered(" a{}", 200_000),
    "attributes behind a false quote": '<!--<a b="--><p' + numbered(" a{}='>'", 200_000) + '>"',
    "attributes of the body": numbered("<body a{0} b{0} c{0} d{0} e{0}>", 19_000),
    "tags within tags": "<a" * 10_000 + "b" * 1_000_000,
    "formatting opened again": "<p>" + numbered("<b id={}>", 3000) + "<p>x" * 10_000,
    "a long link opened again": f"<p><a href={'x' * 1_000_000}>" + "<p>x" * 10_000,
    "misnested formatting": numbered("<b id={}><div>", 5000) + "</b>" * 5000,
}


@pytest.mark.parametrize("kind", COSTLY)
def test_markup_that_may_be_costly_is_never_parsed_untried(kind):
    html = f"<p>First</p>{COSTLY[kind]}"
    kept = parse_limits.parsable_start(html, max_tags=1_000_000, may_try=False)
    assert kept.startswith("<p>First</p>")
    assert len(kept) < len(html)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["nesting", "a long link opened again"])
def test_a_page_that_fails_its_trial_is_cut_and_says_so(kind, monkeypatch):
    monkeypatch.setattr(parse_limits, "TRIAL_CPU_SECONDS", 1)
    snapshot = Snapshot.from_html(f"<p>First</p>{COSTLY[kind]}", url=URL)
    assert (snapshot.truncated, snapshot.text(snapshot.root)) == (True, "First")


def test_a_long_ordinary_page_passes_its_trial():
    snapshot = Snapshot.from_html(numbered("<p>{}</p>", parse_limits.CHEAP_TAGS), url=URL)
    assert (snapshot.truncated, len(snapshot.select("p"))) == (False, parse_limits.CHEAP_TAGS)


def test_an_ordinary_page_starts_no_process(monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    html = numbered('<p class="a b"><a href="/{0}"><b>{0}</b></a></p>', 2000)
    assert not Snapshot.from_html(html, url=URL).truncated


def test_deep_nesting_is_flattened_and_keeps_its_text_in_order():
    html = numbered("<div>{} ", 3000) + "</div>" * 1000 + "end"
    snapshot = Snapshot.from_html(html, url=URL)
    assert snapshot.text(snapshot.root) == numbered("{} ", 3000) + "end"
    assert len(list(snapshot.select("div")[-1].iterancestors())) <= MAX_DEPTH


def test_frames_share_the_limit_of_their_page(monkeypatch):
    monkeypatch.setattr(snapshot_module, "MAX_NODES", 50)
    snapshot = Snapshot.from_html(f"<iframe srcdoc='{'<p>a' * 20}'></iframe>" * 10, url=URL)
    assert snapshot.truncated
    assert len(list(snapshot.root.iter())) == 50
