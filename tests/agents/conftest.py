import pytest

from django_browser_ops.agents import BrowserTools
from django_browser_ops.backends import FakeBackend, FakePage

SHOP = "https://shop.test/"
LONG = "https://shop.test/long"
PRODUCT = {
    "type": "object",
    "properties": {"price": {"type": "number", "x-selector": ".price"}},
    "required": ["price"],
}
PAGES = {
    SHOP: "<title>Kettle</title><p class=price>$7.50</p><a href=/long>More</a><button>Buy</button>",
    LONG: "".join(f"<p>Paragraph {number} of a long page.</p>" for number in range(1_000)),
    f"{SHOP}gone": FakePage(status=404),
}


@pytest.fixture
def backend(transactional_db, use_context):
    use_context(backend=(backend := FakeBackend(PAGES)))
    return backend


@pytest.fixture
def bind(backend):
    defaults = {"actor_id": "agent:1", "run_id": "chat:1", "schemas": {"product": PRODUCT}}
    return lambda **options: BrowserTools(**defaults | options)
