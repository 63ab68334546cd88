"""What backends and models are told of the operation that they work for."""

from dataclasses import dataclass, field
from uuid import UUID, uuid4

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.redaction import Redactor
from django_browser_ops.values.request import Request
from django_browser_ops.values.usage import Usage


@dataclass(frozen=True, slots=True, kw_only=True)
class LeasedOperation:
    """An operation as its backend sees it. Every call must end once ``switch.check()`` raises."""

    id: UUID
    request: Request
    context: Context
    budget: Budget
    switch: DeadMansSwitch
    fence: int = 0
    redactor: Redactor = field(default_factory=Redactor)
    usage: Usage = field(default_factory=Usage)


def leased_operation(request: Request, context: Context) -> LeasedOperation:
    """An operation with no row, for calling a backend directly. Its deadline runs from now."""
    budget = request.full_budget(Budget()).tightened_by(context.budget or Budget())
    switch = DeadMansSwitch(lease_until=float("inf"))
    switch.limit_to(budget.max_seconds)
    return LeasedOperation(
        id=uuid4(), request=request, context=context, budget=budget, switch=switch
    )
