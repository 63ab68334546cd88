"""A crawl over MCP with no worker: its progress, its handle, and cancelling it."""

import asyncio
import json
import threading

import pytest
from mcp import Client

from django_browser_ops.agents import BrowserTools, callers
from django_browser_ops.agents.mcp import build_server
from django_browser_ops.db.threads import in_own_thread
from django_browser_ops.models import Crawl
from tests.support.site import Reply
from tests.support.waiting import until


@pytest.fixture
def released(transactional_db, loopback, site):
    """The site's second page is answered once this is set."""
    event = threading.Event()
    site.serve("/", "<p>A kettle.</p><a href=/care>Care</a>")
    site.serve("/care", lambda _: event.wait(60) and Reply("<p>Descale it with vinegar.</p>"))
    yield event
    event.set()


def connected():
    tools = BrowserTools(actor_id="agent:1", run_id="chat:1", render="never")
    return Client(build_server(tools), mode="legacy")


async def call(client, name, progress=None, **arguments):
    result = await client.call_tool(name, arguments, progress_callback=progress)
    return json.loads(result.content[0].text)


def test_a_long_crawl_replies_with_a_handle_and_goes_on(released, site, monkeypatch):
    async def talk():
        async with connected() as client:
            with monkeypatch.context() as impatient:
                impatient.setattr(callers, "WAIT_SECONDS", 0.1)
                first = await call(client, "crawl_site", url=site.url(), query="vinegar")
            assert (first["status"], first["is_complete"]) == ("running", False)
            assert "find_in_crawl" in first["next"]
            await asyncio.to_thread(until, lambda: site.hits("/care"))
            released.set()
            handle = {"crawl_id": first["crawl_id"]}
            listed = await call(client, "find_in_crawl", **handle)
            return listed, await call(client, "find_in_crawl", query="vinegar", **handle)

    listed, found = asyncio.run(talk())
    assert (listed["is_complete"], listed["pages"]) == (True, {"ok": 2})
    assert found["untrusted"]["sections"][0]["url"] == site.url("/care")


def test_it_reports_progress_and_stops_when_the_call_is_cancelled(released, site):
    reports = []

    async def report(*progress):
        reports.append(progress)

    async def talk():
        async with connected() as client:
            crawling = asyncio.create_task(call(client, "crawl_site", report, url=site.url()))
            await asyncio.to_thread(until, lambda: (1, 2, "1 of 2 pages") in reports)
            crawling.cancel()
            await in_own_thread(lambda: until(Crawl.objects.filter(state="cancelled").exists))
            released.set()

    asyncio.run(talk())
    assert [done for done, _, _ in reports] in ([0, 1], [1])


def test_a_server_that_ends_cancels_the_crawls_that_it_was_performing(released, site, monkeypatch):
    monkeypatch.setattr(callers, "WAIT_SECONDS", 0.1)

    async def talk():
        async with connected() as client:
            await call(client, "crawl_site", url=site.url())

    asyncio.run(talk())
    assert Crawl.objects.get().state == "cancelled"
