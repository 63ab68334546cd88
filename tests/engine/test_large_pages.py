import os

import pytest

from django_browser_ops import Budget, Secret
from django_browser_ops.backends import Backend, Capabilities, Session, large_pages
from django_browser_ops.reading.extraction import Source
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.serializing import Serializer
from django_browser_ops.runtime.reader_processes import reader_pool

pytestmark = pytest.mark.slow

URL = "https://example.com/"
PAGE = """<html lang="en" xmlns="http://www.w3.org/1999/xhtml"><title>Stock</title>
<h1 id="top" @click="open" x:y="1">Stock of hunter2-hunter2</h1><a href="/next">Next</a>
<details><summary>More</summary><pre>one\n\ttwo</pre></details><button>Order</button>
<p><template shadowrootmode="open">Left <slot></slot></template><b>in stock</b></p>
<table><tr><th>Name<th>Count<tr><td>Bolt<td>1.500<tr><td>Nut<td>2</table>"""
ROW = {"type": "object", "properties": {"name": {"type": "string"}, "count": {"type": "number"}}}
ABSENT = {"type": "string", "x-selector": ".absent"}
SCHEMA = {"type": "object", "properties": {"rows": {"type": "array", "items": ROW}, "gone": ABSENT}}


class OnePage(Backend):
    capabilities = Capabilities(enforces_egress=True)

    def start(self, *, context, operation):
        return Session(id="one")

    def navigate(self, *, session, url, operation):
        return Session(id="one", url=url, http_status=200)

    def read(self, *, session, operation):
        return Snapshot.from_html(PAGE, url=URL)

    def end_session(self, *, session, operation):
        return True


@pytest.fixture
def reader_calls(monkeypatch):
    calls, call = [], reader_pool.call
    monkeypatch.setattr(reader_pool, "call", lambda *given: calls.append(given) or call(*given))
    return calls


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ({}, "ok"),
        ({"content": "main"}, "ok"),
        ({"only": "table"}, "ok"),
        ({"only": ".absent"}, "ELEMENT_NOT_FOUND"),
        ({"schema": SCHEMA}, "ok"),
        ({"schema": SCHEMA, "budget": Budget(max_bytes=50)}, "truncated"),
        ({"schema": SCHEMA | {"required": ["gone"]}}, "SCHEMA_MISMATCH"),
    ],
)
def test_a_reader_process_gives_the_same_result(
    browse, use_context, monkeypatch, reader_calls, arguments, ending
):
    def read():
        result = browse(URL, **arguments)
        assert (result.error.code if result.error else result.status) == ending
        return result.to_dict() | {"operation_id": None, "captured_at": None}

    secret = Secret("hunter2-hunter2", origins=["https://example.com"])
    use_context(backend=OnePage(), locale="de-DE", secrets={"password": secret})
    in_the_thread = read()
    assert not reader_calls
    monkeypatch.setattr(large_pages, "LARGE_ELEMENTS", 5)
    assert read() == in_the_thread
    assert len(reader_calls) == 1
    assert "hunter2" not in str(in_the_thread)


@pytest.mark.parametrize("render", ["never", "auto"])
@pytest.mark.parametrize("arguments", [{}, {"only": "table"}, {"schema": SCHEMA}])
def test_a_large_fetched_page_is_parsed_and_read_outside_the_operations_process(
    browse, site, monkeypatch, render, arguments
):
    def read():
        result = browse(url, render=render, **arguments)
        assert (result.status, result.rendered) == ("ok", False)
        return result.to_dict() | {"operation_id": None, "captured_at": None}

    def refuse(*args, **kwargs):
        pytest.fail("A large page was parsed or read in this process.")

    url = site.serve("/", PAGE)
    in_the_thread = read()
    monkeypatch.setattr(large_pages, "LARGE_ELEMENTS", 5)
    monkeypatch.setattr(Serializer, "write", refuse)
    monkeypatch.setattr(Snapshot, "text", refuse)
    monkeypatch.setattr(Snapshot, "expanded", refuse)
    assert read() == in_the_thread


@pytest.mark.browser
@pytest.mark.parametrize("schema", [SCHEMA, SCHEMA | {"required": ["gone"]}])
def test_a_large_page_that_lacks_a_value_is_handed_to_a_browser(browse, site, monkeypatch, schema):
    monkeypatch.setattr(large_pages, "LARGE_ELEMENTS", 5)
    late = "<script>document.querySelector('h1').className = 'absent'</script>"
    url = site.serve("/", f"{PAGE}<p>{'Bolts and nuts are in stock. ' * 20}</p>{late}")
    result = browse(url, render="auto", schema=schema)
    assert (result.rendered, result.data["gone"][:5]) == (True, "Stock")


def test_the_hosts_sources_run_in_the_hosts_process(browse, use_context, monkeypatch):
    pids = []

    class Noting(Source):
        name = "noting"

        def __init__(self, snapshot):
            pids.append(os.getpid())

        def read(self, field):
            return None

    monkeypatch.setattr(large_pages, "LARGE_ELEMENTS", 5)
    use_context(backend=OnePage(), sources=[Noting])
    assert browse(URL, schema=SCHEMA).status == "ok"
    assert pids == [os.getpid()]


def test_a_backend_that_reads_in_its_own_way_is_asked(browse, use_context, monkeypatch):
    class Observing(OnePage):
        def observe(self, *, session, instruction, operation):
            return [{"description": "Its own", "method": "click", "selector": "a"}]

    monkeypatch.setattr(large_pages, "LARGE_ELEMENTS", 5)
    use_context(backend=Observing())
    assert [action["description"] for action in browse(URL).data["actions"]] == ["Its own"]
