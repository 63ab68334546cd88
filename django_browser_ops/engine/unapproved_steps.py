"""Carries out the steps that nobody approves: those before a read, and those of a login."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.read_steps import check_only_reads
from django_browser_ops.engine.step_checks import check_value
from django_browser_ops.errors import ElementNotFound
from django_browser_ops.reading.actions.controls import Absent, Controls, is_disabled
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.action import Action
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.secrets import with_secrets

TARGET_SECONDS = 5.0
"""The wait for a step's target, after the page has settled."""
WAIT_SECONDS = 30.0
"""The same for a ``wait`` step."""
OPTIONAL_SECONDS = 1.0
"""The same for an ``optional`` step, whose target is often not there."""
RETURN_SECONDS = 1.0
"""The wait for a button such as "Load more" to come back, after the page has grown."""


def take_steps(
    session: BudgetedSession,
    steps: Sequence[Action],
    *,
    before_dispatch: Callable[[Action], None] = lambda step: None,
    after_dispatch: Callable[[], None] = lambda: None,
) -> None:
    """Carry out each step in turn. One whose target does not appear raises ``ElementNotFound``."""
    for number, step in enumerate(steps, 1):
        session.spend_step(f"step {number}")
        try:
            selector = session.wait_until(partial(selector_of, step), patience_for(step))
        except Absent as error:
            if step.optional:
                continue
            if step.repeat == 1:
                raise ElementNotFound(f"Step {number}: {error.message}") from None
            # A list that is short has no "Load more".
            session.operation.warn(WarningCode.NO_EFFECT, f"Step {number}: {error.message}")
            continue
        if step.method == "wait":
            continue
        before_dispatch(step)
        if step.repeat == 1:
            dispatch(session, number, replace(step, selector=selector))
        else:
            _repeat(session, number, step, selector)
        after_dispatch()


def patience_for(step: Action) -> float:
    if step.optional:
        return OPTIONAL_SECONDS
    return WAIT_SECONDS if step.method == "wait" else TARGET_SECONDS


def selector_of(step: Action, page: Snapshot) -> str:
    """Return a selector for the step's target alone, or raise ``Absent``."""
    element = Controls(page).find(step)
    if step.repeat > 1 and is_disabled(element):
        raise Absent(f"The target {step.selector!r} is disabled.")
    return page.selector(element)


def dispatch(session: BudgetedSession, number: int, step: Action) -> None:
    """Carry out one step, whose selector names its target alone."""
    if session.operation.has_a_session and not session.operation.is_signing_in:
        check_only_reads(session.read(), number, step)
    is_checked = step.method in ("fill", "select") and not _starts_a_code(session, step)
    targets = Targets(session.read()) if is_checked else None
    origin = session.locate(step, to_act=True)
    filled = with_secrets(step, session.operation.context.secrets, origin=origin)
    if targets:
        targets.of(step)  # A select must have the option.
        check_value(targets, number, step, filled)
    session.act(filled)
    session.check_step(number)


def _starts_a_code(session: BudgetedSession, step: Action) -> bool:
    """Return whether a login's step fills a box for one character. The rest go into the next."""
    if not session.operation.is_signing_in:
        return False
    return Controls(session.read()).find(step).get("maxlength", "").strip() == "1"


def _repeat(session: BudgetedSession, number: int, step: Action, selector: str) -> None:
    for left in reversed(range(step.repeat)):
        before = _content(session.read())
        dispatch(session, number, replace(step, selector=selector))
        # What a click loads may come later than a page is waited for.
        with suppress(Absent):
            session.wait_until(partial(_check_changed, before), TARGET_SECONDS)
        try:
            selector = session.wait_until(partial(selector_of, step), RETURN_SECONDS if left else 0)
        except Absent:
            return
        if _content(session.read()) == before:
            message = f"Step {number}: a click changed nothing, so it was not repeated."
            session.operation.warn(WarningCode.NO_EFFECT, message)
            return


def _content(page: Snapshot) -> tuple[str, int, str]:
    """Return what tells a page with more to read. A button that says "Loading…" does not."""
    buttons = set(page.root.iter("button"))
    text = "".join(node for node in page.walk(page.root, buttons) if isinstance(node, str))
    return page.url, sum(1 for _ in page.root.iter("img")), text


def _check_changed(before: tuple[str, int, str], page: Snapshot) -> None:
    if _content(page) == before:
        raise Absent("The page has not changed.")
