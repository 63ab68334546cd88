import pytest

from django_browser_ops.backends.playwright import frames, loads, stalls, visit
from django_browser_ops.egress import dns
from tests.egress.names import Names
from tests.support.site import Site

PATIENT_SECONDS = 25


@pytest.fixture(autouse=True)
def names(monkeypatch):
    monkeypatch.setattr(dns, "resolve", (names := Names()).resolve)
    return names


@pytest.fixture
def other():
    with Site("127.0.0.2") as site:
        yield site


@pytest.fixture
def patient(monkeypatch):
    """A busy machine does not use up the time for what a page needs."""
    monkeypatch.setattr(visit, "SETTLE_SECONDS", PATIENT_SECONDS)
    monkeypatch.setitem(visit.Visit.capture.__kwdefaults__, "patience", PATIENT_SECONDS)
    monkeypatch.setattr(stalls, "NEEDED_SECONDS", PATIENT_SECONDS)


@pytest.fixture
def patient_with_extras(patient, monkeypatch):
    """Nor that for frames and async scripts. Only for pages on which nothing hangs."""
    monkeypatch.setattr(loads, "OPTIONAL_SECONDS", PATIENT_SECONDS)
    for limit in ("FRAME_ARRIVAL_SECONDS", "FRAME_SETTLE_SECONDS", "FRAME_READ_SECONDS"):
        monkeypatch.setattr(frames, limit, PATIENT_SECONDS)
