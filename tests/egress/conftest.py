import pytest

from django_browser_ops.egress import dns
from tests.egress.names import Names


@pytest.fixture
def names(monkeypatch):
    monkeypatch.setattr(dns, "resolve", (names := Names()).resolve)
    return names
