"""Fixtures that lengthen the waits which a test does not mean to run out."""

import pytest

from django_browser_ops.backends.playwright import (
    blocked_parser,
    frames,
    pending_requests,
    readiness,
)

PATIENT_SECONDS = 25


@pytest.fixture
def patient(monkeypatch):
    """A busy machine does not use up the time for what a page needs."""
    monkeypatch.setattr(readiness, "SETTLE_SECONDS", PATIENT_SECONDS)
    monkeypatch.setitem(readiness.Visit.capture.__kwdefaults__, "patience", PATIENT_SECONDS)
    monkeypatch.setattr(blocked_parser, "NEEDED_SECONDS", PATIENT_SECONDS)


@pytest.fixture
def patient_with_extras(patient, monkeypatch):
    """Nor that for frames and async scripts. Only for pages on which nothing hangs."""
    monkeypatch.setattr(pending_requests, "OPTIONAL_SECONDS", PATIENT_SECONDS)
    for limit in ("FRAME_ARRIVAL_SECONDS", "FRAME_SETTLE_SECONDS", "FRAME_READ_SECONDS"):
        monkeypatch.setattr(frames, limit, PATIENT_SECONDS)
