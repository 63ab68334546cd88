"""Uses of a standing checkout, in real workers, at a shop that keeps the address in its session."""

from urllib.parse import parse_qs

import pytest
from django.db import transaction

from django_browser_ops import Action, Context, Login, SourcePolicy, approve, invoke
from django_browser_ops.db.transactions import from_now
from django_browser_ops.models import Operation
from django_browser_ops.runner.reaper import reap
from tests.conftest import LOOPBACK
from tests.support.operations import ACTOR, elsewhere, stored
from tests.support.proposals import previewed
from tests.support.site import Reply
from tests.support.waiting import until

pytestmark = pytest.mark.browser

SIGN_IN = "<form method=post action=/session><input name=user><button>Sign in</button></form>"
ADDRESS = """<nav>Ada</nav><form method=post action=/address>
<label>Town <input name=town></label><button>Next</button></form>"""
REVIEW = "<nav>Ada</nav><form method=post action=/order><button>Order</button></form>"
STEPS = [
    Action("fill", "[name=town]", ["{{param:town}}"]),
    Action("click", "button"),
    Action("click", "button", expect="Order"),
]


def context(*, actor_id, run_id):
    """The run is named for the shop's sign-in page."""
    steps = [Action("fill", "[name=user]", ["ada"]), Action("click", "button")]
    logins = {"shop": Login(url=run_id, steps=steps, signed_in="nav")}
    policy = SourcePolicy(**LOOPBACK)
    return Context(actor_id=actor_id, run_id=run_id, source_policy=policy, logins=logins)


def test_each_order_goes_to_its_own_address_though_a_worker_is_killed(
    transactional_db, configure, manage, site, admin_user
):
    session, orders = {}, []

    def set_address(handler):
        session["town"] = parse_qs(handler.visit.body.decode())["town"][0]
        if session["town"] == "Doom":
            pid = int(elsewhere(lambda: stored(uses[1])).worker.rpartition(":")[2])
            next(each for each in workers if each.pid == pid).kill()
        return Reply(REVIEW, delay=0.3)

    def order(handler):
        orders.append(session["town"])
        return Reply("<nav>Ada</nav><h1>Thank you</h1>")

    site.serve("/", ADDRESS)
    site.serve("/session", ADDRESS, headers={"Set-Cookie": "sid=0123456789abcdef"})
    site.serve("/address", set_address)
    site.serve("/order", order)
    configure(CONTEXT_FACTORY=f"{__name__}.context")
    workers = [manage("runbrowserworker", "--concurrency=2") for _ in range(2)]
    terms = {"run_id": site.serve("/sign-in", SIGN_IN), "login": "shop", "uses": 4}
    approval = previewed(url=site.url(), actions=STEPS, **terms)
    approval.preview.wait()
    approve(approval.pk, by=admin_user)

    uses, towns = [], ["Aarhus", "Doom", "Bergen", "Cork"]
    with transaction.atomic():
        uses += [invoke(approval.pk, actor_id=ACTOR, params={"town": town}) for town in towns]
    until(lambda: any(each.poll() for each in workers), timeout=90)
    assert [stored(each).waits_for for each in uses[2:]] == [uses[1].pk, uses[2].pk]
    # The lease is long enough for a loaded machine, so it is ended here, with its margin.
    Operation.objects.filter(pk=uses[1].pk).update(lease_expires_at=from_now(-10))
    reap()

    assert [each.wait().status for each in uses] == ["ok", "unknown", "ok", "ok"]
    assert orders == ["Aarhus", "Bergen", "Cork"]
