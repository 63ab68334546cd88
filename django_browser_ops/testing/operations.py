from uuid import uuid4

from django_browser_ops.backends import LeasedOperation
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.context import Context
from django_browser_ops.values.request import Request


def leased_operation(request: Request, context: Context) -> LeasedOperation:
    """An operation with no row, for calling a backend directly. Its deadline runs from now."""
    budget = request.full_budget(Budget()).tightened_by(context.budget or Budget())
    switch = DeadMansSwitch(lease_until=float("inf"))
    switch.limit_to(budget.max_seconds)
    return LeasedOperation(
        id=uuid4(), request=request, context=context, budget=budget, switch=switch
    )
