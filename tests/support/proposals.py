"""Proposals at each point of their life."""

from django_browser_ops import Action, propose
from django_browser_ops.db.transactions import from_now
from django_browser_ops.models import Approval
from tests.support.operations import ACTOR, deliver, stored

URL = "https://shop.test/"
FORM = """<form method=post action=/order><p>Total: $20.00</p>
<label>Note <input name=note></label><button>Buy</button></form>"""
ACTIONS = [Action("fill", "[name=note]", ["Ring twice"]), Action("click", "button")]


def proposed(**arguments):
    return propose(
        **{"actor_id": ACTOR, "run_id": "run:1", "url": URL, "actions": ACTIONS} | arguments
    )


def previewed(**arguments):
    deliver((approval := proposed(**arguments)).preview)
    return current(approval)


def current(approval):
    return Approval.objects.get(pk=approval.pk)


def expire(approval):
    Approval.objects.filter(pk=approval.pk).update(expires_at=from_now(-1))


def performed(operation):
    deliver(operation)
    return stored(operation).result


def outcomes(result):
    return [step["outcome"] for step in result.data["steps"]]
