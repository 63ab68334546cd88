"""An action is done, rejected or unknown by how its requests ended."""

import pytest

from django_browser_ops.backends.action_verdict import (
    Answered,
    Downloaded,
    Failed,
    Unanswered,
    Verdict,
    judge,
)
from django_browser_ops.errors import SessionUnknown

DONE = Verdict()


def answered(status, *, own=True, writes=True):
    return Answered(status=status, own=own, writes=writes)


def click(*endings):
    return judge(endings, method="click")


def test_an_action_that_sends_nothing_is_done():
    assert click() == DONE


@pytest.mark.parametrize("accepted", [answered(200), answered(303), Downloaded(writes=True)])
@pytest.mark.parametrize(
    ("trouble", "alone"),
    [
        (answered(422), Verdict(rejection=422)),
        (answered(502, own=False), Verdict(doubt="The site answered with HTTP status 502.")),
        (Failed(message="Reset.", own=False), Verdict(doubt="Reset.")),
        (Failed(message="Refused.", own=True, never_left=True), Verdict(doubt="Refused.")),
        (Unanswered(endpoint="pay.example:443"), Verdict(doubt="pay.example:443 gave no answer.")),
    ],
)
def test_some_trouble_counts_only_if_the_site_accepted_nothing(accepted, trouble, alone):
    assert click(trouble) == alone
    assert click(trouble, accepted) == click(accepted, trouble) == DONE


@pytest.mark.parametrize(
    "trouble",
    [
        answered(500),
        Failed(message="Reset.", own=True),
        Failed(message="Aborted.", own=True, aborted=True),
    ],
)
def test_the_sites_own_failure_is_unknown_even_beside_an_accepted_request(trouble):
    with pytest.raises(SessionUnknown):
        click(answered(200), trouble).confirm()


@pytest.mark.parametrize(
    "ending",
    [
        answered(307),
        answered(200, writes=False),
        answered(200, own=False),
        Downloaded(writes=False),
    ],
)
def test_only_a_write_that_the_site_took_outweighs_a_rejection(ending):
    assert click(ending, answered(403)) == Verdict(rejection=403)


@pytest.mark.parametrize(
    "ending",
    [
        answered(404, own=False),
        Failed(message="Refused.", own=False, never_left=True),
        Failed(message="Aborted.", own=False, aborted=True),
    ],
)
def test_a_trackers_usual_fate_raises_no_doubt(ending):
    assert click(ending) == DONE


@pytest.mark.parametrize(
    ("method", "lost", "in_doubt"),
    [("click", False, True), ("press", False, True), ("fill", False, False), ("fill", True, True)],
)
def test_another_hosts_silence_counts_after_a_submit_or_a_lost_connection(method, lost, in_doubt):
    silence = Unanswered(endpoint="pay.example:443", connection_lost=lost)
    assert bool(judge([silence], method=method).doubt) == in_doubt


def work(status, url, *, own=True):
    return Answered(status=status, own=own, writes=True, url=url, purpose="work")


@pytest.mark.parametrize("own", [True, False])
def test_rejected_work_counts_beside_an_accepted_request(own):
    assert click(work(200, "/a"), work(422, "/b", own=own)) == Verdict(rejection=422)


def test_a_request_that_is_accepted_with_a_new_token_is_done():
    assert click(work(401, "/a"), work(200, "/token"), work(200, "/a")) == DONE


def test_accepted_telemetry_excuses_nothing():
    telemetry = Answered(status=200, own=True, writes=True, purpose="telemetry")
    assert click(telemetry, answered(502, own=False)).doubt
