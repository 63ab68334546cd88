"""The search in the admin, in the terminal and in a worker."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from django_browser_ops import watch
from django_browser_ops.models import PageIndex
from django_browser_ops.search.model_choice import DEFAULT_MODEL
from django_browser_ops.testing import perform_waiting
from tests.search.manual import IN_OTHER_WORDS, OWNER, URL
from tests.support.waiting import until


@pytest.fixture(params=["crawl", "watch"])
def job(request, read):
    if request.param == "crawl":
        return read()
    docs = watch(**OWNER, url=URL, follow="site", every=86_400)
    perform_waiting()
    return docs


def printed(*arguments):
    call_command("browserops", "search", *arguments, stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue()


def test_the_admin_shows_passages_as_text(job, admin_client):
    page = reverse(f"admin:django_browser_ops_{job._meta.model_name}_change", args=[job.pk])
    html = admin_client.get(page, {"q": '"<i> dishwasher'}).text
    assert f'<a href="{URL}care#wash" rel="noreferrer">Care › Washing</a>' in html
    assert "<i> dishwasher" not in html
    assert "dishwasher <b>" not in html
    assert "No passage" in admin_client.get(page, {"q": "zebra"}).text
    assert "the limit is 1,000" in admin_client.get(page, {"q": "a" * 1_001}).text
    assert not PageIndex.objects.exists()


def test_the_terminal_finds_pages_by_id_or_url_and_indexes_them(job):
    text = printed(str(job.pk), "boil", "vinegar", "--actor=user:1")
    assert text.startswith(f"Care > Limescale\n{URL}care#scale\n\n    Boil vinegar in it.")
    assert PageIndex.objects.count() == 3
    line = printed("docs.test", "vinegar", "--actor=user:1", "--json")
    assert json.loads(line)["url"] == f"{URL}care#scale"
    with pytest.raises(CommandError, match="No passage"):
        printed("docs.test", "zebra", "--actor=user:1")
    with pytest.raises(CommandError, match="has no crawl or watch"):
        printed(str(job.pk), "vinegar")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--burst"]])
def test_a_worker_indexes_a_crawl_that_has_ended(site, crawled, configure, manage, flags):
    configure(SEARCH_MODEL=DEFAULT_MODEL)
    job = crawled(site.serve("/", "<h1>Refunds</h1><p>We repay the price.</p>"), render="never")
    manage("runbrowserworker", *flags)
    until(PageIndex.objects.exclude(embedded_by="").exists, timeout=90)
    assert job.search(IN_OTHER_WORDS)
