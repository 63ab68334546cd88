"""Records what the guard will hold a proposal's steps to."""

from dataclasses import replace

from django_browser_ops.engine.guard.money import MoneyCheck
from django_browser_ops.engine.guard.page import GuardedPage
from django_browser_ops.engine.guard.shown_money import NoTotal
from django_browser_ops.engine.guard.target import TargetCheck
from django_browser_ops.engine.guard.varying_records import in_every_record
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.controls import Absent
from django_browser_ops.reading.snapshot import Element
from django_browser_ops.values.action import Action
from django_browser_ops.values.parameters import parameter_names, record_varies
from django_browser_ops.values.request import Request
from django_browser_ops.values.target import Target
from django_browser_ops.values.urls import parse_url


def preview_targets(page: GuardedPage, request: Request) -> list[Target]:
    """Return each step's target, or raise ``InvalidInput`` naming a step that has none."""
    found = [_step(page, request, index) for index in range(len(request.actions))]
    targets = [target for target, _ in found]
    money, check = MoneyCheck(request, targets), TargetCheck(request, targets)
    for index, (target, elements) in enumerate(found):
        if not elements:
            continue
        varies = record_varies(request.actions[index])
        if not varies and (reason := next(check.record_objections(page, elements[0], index), "")):
            raise InvalidInput(f"Step {index + 1}: {reason}. Name it by an attribute of its own.")
        shown = money.shown(page, elements[0])
        if request.flow.total and not request.flow.max_total:
            try:
                shown.total(request.flow.total)
            except NoTotal as why:
                raise InvalidInput(f"{why}. For a total on a later page, add max_total.") from None
        targets[index] = money.described(target, shown, elements if varies else [])
    return targets


def _step(page: GuardedPage, request: Request, index: int) -> tuple[Target, list[Element]]:
    """Return a step's target and its elements. One that comes later has none."""
    action, earlier = request.actions[index], request.actions[:index]
    is_expected = action.expect is not None and bool(earlier)
    # What this page has under the same selector need not be what a click leads to.
    if action.method == "wait" or (is_expected and any(step.may_submit for step in earlier)):
        return _later(page, action), []
    try:
        try:
            return _found(page, action, hidden=False)
        except InvalidInput as error:
            if is_expected:
                return _later(page, action), []
            if not (earlier and isinstance(error, Absent)):
                raise
        return _found(page, action, hidden=True)
    except InvalidInput as error:
        is_absent = earlier and isinstance(error, Absent)
        hint = " If an earlier step brings it, give the step expect." if is_absent else ""
        raise InvalidInput(f"Step {index + 1}: {error.message}{hint}") from None


def _found(page: GuardedPage, action: Action, *, hidden: bool) -> tuple[Target, list[Element]]:
    if record_varies(action):
        anywhere = replace(action, within=None)
        elements = page.controls.matches(anywhere, hidden_too=hidden)
        return in_every_record(page, elements, anywhere, hidden=hidden), elements
    element = page.controls.find(action, hidden_too=hidden)
    varies = bool(parameter_names([action]))
    return page.describe(element, action, hidden=hidden, varies=varies), [element]


def _later(page: GuardedPage, action: Action) -> Target:
    origin, name = parse_url(page.snapshot.url).origin, action.expect or ""
    return Target(
        selector=action.selector, role="element", name=name, page_origin=origin, seen="later"
    )
