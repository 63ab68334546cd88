"""Turns the pages of a listing whose Next or "Load more" only a script understands.

All turns happen in one session, in which nothing can be written, and are read as one page.
"""

import time
from contextlib import suppress
from functools import partial

from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.turns import TurningRules, Turns
from django_browser_ops.engine.unapproved_steps import RETURN_SECONDS, TARGET_SECONDS, dispatch
from django_browser_ops.errors import BrowserOpsError, FencedOut
from django_browser_ops.reading.actions.controls import Absent
from django_browser_ops.reading.next_page import Button, JoinedPages, next_button, next_page
from django_browser_ops.reading.next_page.labels import is_about_paging
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.action import Action
from django_browser_ops.values.result_warnings import WarningCode

TIME_SHARE = 0.7
"""The part of ``max_seconds`` after which no page is turned. The rest is for reading them."""

Content = tuple[str, ...]


class _Stop(Exception):
    """The listing may go on, but cannot be followed. The message says why."""


def turn_pages(session: BudgetedSession, rules: TurningRules) -> Turns:
    """Click through a listing. The session must be one in which writes are blocked."""
    turns = Turns(page=session.read())
    if (button := next_button(turns.page, is_a_listing=rules.is_a_listing)) is None:
        return turns
    joined = JoinedPages(turns.page, button)
    try:
        session.spend_step("turning the pages")
        _turn(session, rules, button, joined, turns)
    except FencedOut:
        raise
    except (_Stop, BrowserOpsError) as stop:
        session.operation.switch.check()
        cause = stop.message if isinstance(stop, BrowserOpsError) else stop
        message = f"The listing was read up to its page {turns.count + 1}, and may go on. {cause}"
        session.operation.warn(WarningCode.NO_EFFECT, message)
        turns.has_stopped = True
    turns.page = joined.snapshot()
    return turns


def _turn(
    session: BudgetedSession,
    rules: TurningRules,
    button: Button | None,
    joined: JoinedPages,
    turns: Turns,
) -> None:
    warnings, page = session.operation.warnings, session.read()
    shown = _content(page)
    seen = {hash(shown)}
    while button:
        if turns.count >= rules.max_turns:
            turns.is_at_limit = True
            return
        _wait_for_turn(session, rules, joined)
        before, known, adds = session.current, list(warnings), button.adds
        _click(session, page.selector(button.element))
        if session.current.document != before.document and session.current.url != before.url:
            turns.next_url = session.current.url
            return
        patience = TARGET_SECONDS if warnings == known else RETURN_SECONDS
        page, button = _once_changed(session, shown, rules, patience)
        troubles = [each for each in warnings if each not in known]
        earlier, shown = shown, _content(page)
        if shown == earlier and (troubles or button):
            raise _Stop(troubles[0].message if troubles else "Its button showed nothing new.")
        if hash(shown) in seen:
            return  # It had nothing more, or has come round to its first page.
        seen.add(hash(shown))
        joined.add(page, button, may_have_grown=adds)
        turns.count += 1
        # A page may show an error in place of its items, and drop its button.
        if failed := [e for e in troubles if not button or e.code == WarningCode.NO_EFFECT]:
            raise _Stop(failed[0].message)
    turns.next_url = next_page(page)


def _wait_for_turn(session: BudgetedSession, rules: TurningRules, joined: JoinedPages) -> None:
    if joined.is_full:
        raise _Stop("Its pages together are as large as one page may be.")
    operation, has_come = session.operation, False
    seconds = operation.budget.max_seconds
    while operation.switch.remaining > seconds * (1 - TIME_SHARE):
        if has_come:
            return
        if not (has_come := rules.wait_for_turn()):
            time.sleep(0.25)
        operation.switch.check()
    raise _Stop(f"The rest of max_seconds={seconds:g} was needed to read it.")


def _click(session: BudgetedSession, selector: str) -> None:
    dispatch(session, len(session.operation.request.steps), Action("click", selector))
    session.check_challenge()
    session.check_still_signed_in()


def _once_changed(
    session: BudgetedSession, before: Content, rules: TurningRules, patience: float
) -> tuple[Snapshot, Button | None]:
    """Return the page and its button. What a click loads may come after the page has settled."""
    button = None
    with suppress(Absent):
        session.wait_until(partial(_check_changed, before), patience)
    with suppress(Absent):
        button = session.wait_until(partial(_button_in, rules), RETURN_SECONDS)
    return session.read(), button


def _button_in(rules: TurningRules, page: Snapshot) -> Button:
    if button := next_button(page, is_a_listing=rules.is_a_listing):
        return button
    raise Absent("The page has no button for further items.")


def _content(page: Snapshot) -> Content:
    """Return a page's texts, links and pictures. "Loading…" and "Page 2 of 5" are none."""
    nodes = page.walk(page.root, set(page.root.iter("button")))
    found = (n.strip() if isinstance(n, str) else n.get("href") or n.get("src") for n in nodes)
    return tuple(
        each
        for each in found
        if each and not (any(map(str.isalpha, each)) and is_about_paging(each))
    )


def _check_changed(before: Content, page: Snapshot) -> None:
    if _content(page) == before:
        raise Absent("The page has not changed.")
