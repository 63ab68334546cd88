import math
import os
import signal
import sys
import time
from functools import partial

import psutil
import pytest

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import BudgetExhausted, ProviderError
from django_browser_ops.runtime import reader_processes
from django_browser_ops.runtime.reader_main import MAX_MEMORY_BYTES
from django_browser_ops.runtime.reader_processes import ReaderPool
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def call():
    def call(function, *arguments, max_seconds=60):
        switch = DeadMansSwitch(lease_until=math.inf)
        switch.limit_to(max_seconds)
        return pool.call(partial(function, *arguments), switch)

    pool = ReaderPool()
    yield call
    pool.close()


def test_a_reader_has_a_low_priority_and_is_kept_for_a_while(call, monkeypatch):
    pid = call(os.getpid)
    assert psutil.Process(pid).nice() > psutil.Process().nice()
    monkeypatch.setattr(reader_processes, "IDLE_SECONDS", 0.05)
    assert call(os.getpid) == pid
    until(lambda: not psutil.pid_exists(pid))


def test_a_reader_has_no_secret_of_its_worker(call, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "secret")
    monkeypatch.setenv("TZ", "Europe/Oslo")
    assert (call(os.getenv, "DATABASE_URL"), call(os.getenv, "TZ")) == (None, "Europe/Oslo")


def test_a_reader_is_killed_at_the_deadline(call):
    pid = call(os.getpid)
    with pytest.raises(BudgetExhausted, match="max_seconds"):
        call(time.sleep, 600, max_seconds=0.1)
    assert not psutil.pid_exists(pid)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds a process to the limit.")
def test_a_reader_has_a_limit_on_memory(call):
    with pytest.raises(BudgetExhausted, match="bytes of memory"):
        call(bytes, MAX_MEMORY_BYTES)


def test_a_reader_that_dies_fails_only_its_own_call(call):
    with pytest.raises(ProviderError, match="died"):
        call(signal.raise_signal, signal.SIGKILL)
    idle = psutil.Process(call(os.getpid))
    idle.kill()
    until(lambda: idle.status() == psutil.STATUS_ZOMBIE and idle.num_threads() == 1)
    assert call(abs, -1) == 1


def test_a_fault_in_a_reader_is_named(call):
    with pytest.raises(RuntimeError, match="ValueError: invalid literal"):
        call(int, "x")
