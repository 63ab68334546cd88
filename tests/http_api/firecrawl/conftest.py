import pytest
import requests
from firecrawl import Firecrawl

from django_browser_ops import create_api_key
from django_browser_ops.backends import FakePage
from django_browser_ops.testing import fake_browser
from tests.http_api.firecrawl.shop import SHOP, page


@pytest.fixture
def key(live_server, transactional_db, settings):
    settings.ROOT_URLCONF = "django_browser_ops.urls"
    settings.ALLOWED_HOSTS = ["localhost"]
    return create_api_key(actor_id="user:1")


@pytest.fixture
def client(live_server, key):
    """Firecrawl's official client."""
    return Firecrawl(api_key=key, api_url=live_server.url)


@pytest.fixture
def send(live_server, key):
    def send(method, path, body=None, *, key=key, headers=None, **options):
        headers = {"Authorization": f"Bearer {key}"} | (headers or {})
        url = f"{live_server.url}/v2/{path}"
        return requests.request(method, url, json=body, headers=headers, timeout=60, **options)

    return send


@pytest.fixture
def shop():
    pages = {
        "/": page("Home", "/tea/green", "/tea/black", "/mugs", "/gone"),
        "/tea/green": page("Green", "/tea/green/sencha"),
        "/tea/green/sencha": page("Sencha"),
        "/tea/black": FakePage(page("Black"), files={"screenshot": b"\x89PNG\r\n\x1a\nblack"}),
        "/mugs": page("Mugs"),
        "/gone": FakePage("Not found", status=404),
    }
    with fake_browser({SHOP + path: each for path, each in pages.items()}) as backend:
        yield backend
