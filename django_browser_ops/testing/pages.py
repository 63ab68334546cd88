"""The pages that the conformance tests open."""

from django_browser_ops.backends import FakePage

POLL_SECONDS = 0.05
SCHEMA = {"type": "object", "properties": {"price": {"type": "number", "x-selector": "#price"}}}

_PRODUCT = """<!doctype html><title>Kettle</title><h1>Kettle</h1><p id="price">$7.50</p>
<form method="post" action="{action}">
<label>Note <input id="note" name="note"></label> <button id="order">Order</button>
</form>"""

# Synchronous, so that the browser has tried by the time that the page is ready.
_ASK = """<script>
function ask(url) {
  try { const r = new XMLHttpRequest(); r.open("GET", url, false); r.send(); } catch {}
}
</script>"""

_EMBEDDING = """<h1>Embedding</h1><img src="{url}image"><iframe src="{url}frame"></iframe>
<script src="{url}script"></script><script>ask("{url}data")</script>"""

# Each poll waits for the last, so no more than one is ever on its way.
_POLLING = f"""<h1>Polling</h1><script>
const poll = () => fetch("/poll", {{ cache: "no-store" }}).catch(() => {{}})
  .then(() => setTimeout(poll, {POLL_SECONDS * 1000}));
ask("/poll");
poll();
</script>"""

# FakeBackend draws nothing, so it is given the first bytes of each kind of file.
_FILES = {"screenshot": b"\x89PNG\r\n\x1a\n", "pdf": b"%PDF-"}


def pages(*, home: str, forbidden: str, stall_seconds: float) -> dict[str, FakePage | None]:
    """Return the pages by path. For ``None``, the server takes the request and hangs up."""
    return {
        "/moved": FakePage(status=302, redirect=f"{home}product"),
        "/product": FakePage(_PRODUCT.format(action="/order"), files=_FILES),
        "/order": FakePage("<title>Ordered</title><h1>Ordered</h1>"),
        "/unreliable": FakePage(_PRODUCT.format(action="/hang-up")),
        "/hang-up": None,
        "/unavailable": FakePage("<h1>Try again later</h1>", status=503),
        "/stall": FakePage("<h1>Too late</h1>", delay=stall_seconds),
        "/leave": FakePage(status=302, redirect=forbidden),
        "/embedding": FakePage(_ASK + _EMBEDDING.format(url=forbidden)),
        "/polling": FakePage(_ASK + _POLLING),
        "/poll": FakePage(),
    }
