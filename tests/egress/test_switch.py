import pytest

from django_browser_ops.egress import switch as module
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import BudgetExhausted, Cancelled, FencedOut


@pytest.fixture
def at(monkeypatch):
    def at(seconds):
        monkeypatch.setattr(module, "clock", lambda: seconds)

    at(0)
    return at


@pytest.fixture
def switch(at):
    return DeadMansSwitch(lease_until=30)


def test_a_renewal_in_time_keeps_it_on(switch, at):
    at(29)
    switch.renew(59)
    at(58)
    assert switch.reason is None


def test_a_late_renewal_does_not_revive_it_even_if_nobody_looked_meanwhile(switch, at):
    at(30)
    switch.renew(60)
    with pytest.raises(FencedOut):
        switch.check()


def test_the_deadline_can_only_come_closer(switch, at):
    switch.limit_to(10)
    switch.limit_to(20)
    at(10)
    with pytest.raises(BudgetExhausted, match="max_seconds=10"):
        switch.check()


def test_the_first_reason_stays(switch, at):
    switch.trip(Cancelled("first"))
    switch.renew(60)
    at(100)
    with pytest.raises(Cancelled, match="first"):
        switch.check()
