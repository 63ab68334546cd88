"""Keeps a form for signing in from passing for the page that a read without a login asked for."""

from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.errors import LoginRequired
from django_browser_ops.reading.acting_links import link_around
from django_browser_ops.reading.actions.controls import Controls
from django_browser_ops.reading.obstacles import is_sign_in_wall
from django_browser_ops.reading.sign_in import says_sign_in
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action


class WallCheck:
    """Knows which page a read has last asked for, by its URL or by a step.

    A read with a login is not checked, since the login's marker says more.
    """

    def __init__(self, operation: LeasedOperation) -> None:
        self._operation = operation
        self._asked = "" if operation.request.login else operation.request.url

    def note_step(self, session: BudgetedSession, step: Action) -> None:
        """Take note of where a step that is about to be taken means to go."""
        if not (self._asked and step.may_submit):
            return
        control = Controls(page := session.read()).find(step)
        link, url = link_around(page, control) or (control, self._asked)
        self._asked = "" if says_sign_in(link) else url

    def check(self, session: BudgetedSession) -> None:
        """Raise ``LoginRequired`` if the open page asks to sign in, in place of that one."""
        logins = self._operation.context.logins.values()
        if not self._asked or any(login.is_at(self._asked) for login in logins):
            return
        if session.current.is_page and is_sign_in_wall(session.read(), asked=self._asked):
            has_lapsed = self._operation.context.has_a_session
            advice = "The context's session may have lapsed." if has_lapsed else "Pass a login."
            raise LoginRequired(f"The site asks to sign in, in place of the page. {advice}")
