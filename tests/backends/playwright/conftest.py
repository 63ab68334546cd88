import pytest

from django_browser_ops.egress import dns
from tests.egress.names import Names
from tests.support.site import Site


@pytest.fixture(autouse=True)
def names(monkeypatch):
    monkeypatch.setattr(dns, "resolve", (names := Names()).resolve)
    return names


@pytest.fixture
def other():
    with Site("127.0.0.2") as site:
        yield site
