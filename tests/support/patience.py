"""Fixtures that lengthen the waits which a test does not mean to run out."""

import pytest

from django_browser_ops.backends.playwright import timings

PATIENT_SECONDS = 25


@pytest.fixture
def patient(monkeypatch):
    """Wait longer for what a page needs, so that a busy machine does not fail the test."""
    monkeypatch.setattr(timings, "SETTLE", PATIENT_SECONDS)
    monkeypatch.setattr(timings, "BLOCKING_NEEDED", PATIENT_SECONDS)


@pytest.fixture
def patient_with_extras(patient, monkeypatch):
    """Also wait longer for frames and async scripts. Use it only where nothing hangs."""
    monkeypatch.setattr(timings, "OPTIONAL_REQUEST", PATIENT_SECONDS)
    for limit in ("FRAME_ARRIVAL", "FRAME_SETTLE", "FRAME_READ"):
        monkeypatch.setattr(timings, limit, PATIENT_SECONDS)
