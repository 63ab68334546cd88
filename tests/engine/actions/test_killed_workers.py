"""At most once, counted by the shop, while a real worker is killed at each point of an order."""

import os
import signal
from itertools import pairwise

import pytest

from django_browser_ops import Action, Budget, Context, SourcePolicy, approve, propose
from django_browser_ops.backends import PlaywrightBackend
from django_browser_ops.runner.reaper import reap
from tests.conftest import LOOPBACK
from tests.support.operations import ACTOR, deliver, run_out, slots_held, stored
from tests.support.site import Reply
from tests.support.waiting import until

pytestmark = pytest.mark.browser

# Each field tells the shop when it is set, so the shop's log is a witness to all three steps.
FORM = """
<form method="post" action="/click" oninput="fetch(event.target.dataset.tell, {method: 'POST'})">
  <label>Note <input name="note" data-tell="/fill"></label>
  <label>Size <select name="size" data-tell="/select"><option>Small<option>Large</select></label>
  <p>Total: $20.00</p>
  <button>Buy</button>
</form>
"""
ACTIONS = [
    Action("fill", "[name=note]", ["Ring twice"]),
    Action("select", "[name=size]", ["Large"]),
    Action("click", "button"),
]
STEPS = ["/fill", "/select", "/click"]
DONE, UNKNOWN, UNSENT = "done", "unknown", "not_dispatched"


class DoomedBackend(PlaywrightBackend):
    """Kills its process at the point that the operation's run is named for."""

    def locate(self, *, action, operation, **arguments):
        origin = super().locate(action=action, operation=operation, **arguments)
        self.reach(f"before the intent to {action.method}", operation)
        return origin

    def act(self, *, action, operation, **arguments):
        self.reach(f"between intent and {action.method}", operation)
        session = super().act(action=action, operation=operation, **arguments)
        self.reach(f"after the {action.method}", operation)
        return session

    def refused(self, *, session):
        # The engine's last question before it stores the result.
        os.kill(os.getpid(), signal.SIGKILL)

    def reach(self, point, operation):
        if point == operation.context.run_id:
            os.kill(os.getpid(), signal.SIGKILL)


def build_context(*, actor_id, run_id):
    policy = SourcePolicy(**LOOPBACK)
    return Context(actor_id=actor_id, run_id=run_id, source_policy=policy, backend=DoomedBackend())


@pytest.fixture
def approved(transactional_db, use_context, site, admin_user):
    def approved(run_id):
        use_context()
        for path in STEPS:
            site.serve(path, "<h1>Thank you</h1>")
        approval = propose(
            actor_id=ACTOR,
            run_id=run_id,
            url=site.serve("/", FORM),
            actions=ACTIONS,
            budget=Budget(max_concurrent=1),
        )
        deliver(approval.preview)
        return approve(approval.pk, by=admin_user)

    return approved


@pytest.fixture
def start_doomed_worker(manage, configure, use_context):
    def start_doomed_worker():
        configure(CONTEXT_FACTORY=f"{__name__}.build_context")
        worker = manage("runbrowserworker", "--concurrency=1")
        # The worker's lease is long enough for a loaded machine. This process waits out a short
        # margin, and has a healthy backend, with which a second delivery could place an order.
        configure(LEASE_SECONDS=2)
        use_context()
        return worker

    return start_doomed_worker


def recover_and_deliver_again(operation, worker):
    """Return each step's recorded outcome."""
    assert worker.wait(90) == -signal.SIGKILL
    assert (stored(operation).result, slots_held(ACTOR)) == (None, 1)
    assert deliver(operation) == "attached"

    run_out(operation)
    until(lambda: reap().closed)
    result = stored(operation).result

    assert (result.status, result.error.code) == ("unknown", "SESSION_UNKNOWN")
    assert not result.error.retryable
    assert slots_held(ACTOR) == 0
    assert deliver(operation) == "terminal"
    assert stored(operation).result == result
    return [step["outcome"] for step in result.data["steps"]]


def seen_by(site):
    return [visit.path for visit in site.visits if visit.path in ("/", *STEPS)]


@pytest.mark.parametrize(
    ("point", "steps_seen", "outcomes"),
    [
        ("before the intent to fill", 0, [UNSENT, UNSENT, UNSENT]),
        ("between intent and fill", 0, [UNKNOWN, UNSENT, UNSENT]),
        ("after the fill", 1, [UNKNOWN, UNSENT, UNSENT]),
        ("before the intent to select", 1, [DONE, UNSENT, UNSENT]),
        ("between intent and select", 1, [DONE, UNKNOWN, UNSENT]),
        ("after the select", 2, [DONE, UNKNOWN, UNSENT]),
        ("before the intent to click", 2, [DONE, DONE, UNSENT]),
        ("between intent and click", 2, [DONE, DONE, UNKNOWN]),
        ("after the click", 3, [DONE, DONE, UNKNOWN]),
        ("before the result is stored", 3, [DONE, DONE, DONE]),
    ],
)
def test_a_worker_killed_around_a_step_repeats_nothing_and_claims_only_what_happened(
    approved, start_doomed_worker, site, point, steps_seen, outcomes
):
    operation = approved(run_id=point)

    assert recover_and_deliver_again(operation, start_doomed_worker()) == outcomes

    # The page is opened once for the preview, and once to act.
    assert seen_by(site) == ["/", "/", *STEPS[:steps_seen]]
    orders = [visit.body for visit in site.visits if visit.path == "/click"]
    assert orders == ([b"note=Ring+twice&size=Large"] if steps_seen == 3 else [])


@pytest.mark.parametrize(
    ("path", "steps_seen", "outcomes"),
    [("/", 0, [UNSENT, UNSENT, UNSENT]), ("/click", 3, [DONE, DONE, UNKNOWN])],
    ids=["opening the page", "the order is received"],
)
def test_a_worker_killed_while_the_shop_owes_an_answer_never_asks_again(
    approved, start_doomed_worker, site, path, steps_seen, outcomes
):
    def kill_before_answering(handler):
        worker.kill()
        worker.wait()
        site.serve(path, FORM)
        return Reply("Too late")

    operation = approved(run_id="unanswered")
    site.serve(path, kill_before_answering)
    worker = start_doomed_worker()

    assert recover_and_deliver_again(operation, worker) == outcomes

    assert seen_by(site) == ["/", "/", *STEPS[:steps_seen]]


@pytest.mark.parametrize("page", [1, 2, 3])
def test_a_worker_killed_on_any_page_of_a_flow_says_how_far_it_got(
    transactional_db, use_context, admin_user, start_doomed_worker, site, page
):
    def kill_before_answering(handler):
        worker.kill()
        worker.wait()

    use_context()
    paths = ["/", "/address", "/review", "/order"]
    for path, following in pairwise(paths):
        site.serve(path, f"<form method=post action={following}><button>Next</button></form>")
    actions = [Action("click", "button", expect="Next")] * 3
    approval = propose(actor_id=ACTOR, run_id="flow", url=site.url(), actions=actions)
    deliver(approval.preview)
    operation = approve(approval.pk, by=admin_user)
    site.serve(paths[page], kill_before_answering)
    worker = start_doomed_worker()

    outcomes = recover_and_deliver_again(operation, worker)

    assert outcomes == [DONE] * (page - 1) + [UNKNOWN] + [UNSENT] * (3 - page)
    assert [path for path, _ in site.writes] == paths[1 : page + 1]
