import pytest

from django_browser_ops.crawling import settling


@pytest.fixture
def no_back_off(monkeypatch):
    monkeypatch.setattr(settling, "LONGEST_BACK_OFF", 0)
