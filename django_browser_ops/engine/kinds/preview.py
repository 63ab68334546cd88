"""``kind="preview"``: what a person is shown before approving. It dispatches nothing."""

from dataclasses import asdict, replace
from functools import partial

from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.engine.step_checks import check_required, check_value
from django_browser_ops.errors import BudgetExhausted, InvalidInput
from django_browser_ops.reading.actions.constraints import has_scripts
from django_browser_ops.reading.actions.controls import Absent
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.values.action import Action
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.files import png_width
from django_browser_ops.values.parameters import parameter_names
from django_browser_ops.values.secrets import with_secrets
from django_browser_ops.values.target import Target
from django_browser_ops.values.urls import parse_url


class Preview(Handler):
    """Records each step's target as it is now, with a screenshot of the page."""

    needs = ("capture", "act")

    def run(self, session: BudgetedSession) -> Findings:
        operation = self.operation
        session.finish_loading()
        # The picture comes first, since the images that it waits for move the targets.
        screenshot = session.capture("screenshot")
        session.check_content()
        origins = []
        for action, target in zip(operation.request.actions, self._targets(session), strict=True):
            origin = target.page_origin
            if target.seen != "later":
                origin = session.locate(replace(action, selector=target.selector), to_act=False)
            with_secrets(action, operation.context.secrets, origin=origin)
            origins.append(origin)
        targets = [
            replace(target, origin=origin)
            for target, origin in zip(self._targets(session), origins, strict=True)
        ]
        snapshot = session.read()
        self._check_steps(Targets(snapshot), targets, scripted=has_scripts(snapshot))
        width = png_width(screenshot.content) if screenshot else None
        found = list(map(asdict, targets))
        data = {"title": snapshot.title, "targets": found, "screenshot_width": width}
        data = operation.redactor.data(data)
        # What a person approves cannot be cut short.
        if (size := len(canonical_json(data))) > (limit := operation.budget.max_bytes):
            raise BudgetExhausted(f"The preview takes {size:,} bytes, and max_bytes is {limit:,}.")
        operation.switch.check()
        return Findings(data=data)

    def _targets(self, session: BudgetedSession) -> list[Target]:
        page, found = session.read(), []
        targets, origin = Targets(page), parse_url(page.url).origin
        for index, action in enumerate(self.operation.request.actions):
            try:
                target = self._target(targets, index, action)
            except InvalidInput as error:
                is_absent = index and isinstance(error, Absent)
                hint = " If an earlier step brings it, give the step expect." if is_absent else ""
                raise InvalidInput(f"Step {index + 1}: {error.message}{hint}") from None
            found.append(target or _later(action, origin))
        return found

    def _target(self, targets: Targets, index: int, action: Action) -> Target | None:
        """Return a step's target, or ``None`` for one that the page is expected to show later."""
        earlier = self.operation.request.actions[:index]
        is_expected = action.expect is not None and bool(earlier)
        # What this page has under the same selector need not be what a click leads to.
        if action.method == "wait" or (is_expected and any(step.may_submit for step in earlier)):
            return None
        of = partial(targets.of, action, varies=self._varies(action))
        try:
            return of()
        except InvalidInput as error:
            if is_expected:
                return None
            if not (earlier and isinstance(error, Absent)):
                raise
        return of(hidden=True)

    def _varies(self, action: Action) -> bool:
        return bool(self.operation.request.flow.uses and parameter_names([action]))

    def _check_steps(self, page: Targets, targets: list[Target], *, scripted: bool) -> None:
        """Refuse what is certain to fail. A script may fill a field or lift a limit at any step."""
        actions, secrets = self.operation.request.actions, self.operation.context.secrets
        for index, action in enumerate(actions[:1] if scripted else actions):
            if targets[index].seen == "later":
                return
            if not self._varies(action):
                filled = with_secrets(action, secrets, origin=targets[index].origin)
                check_value(page, index + 1, action, filled)
            if not scripted:
                check_required(page, actions[:index], action)


def _later(action: Action, origin: str) -> Target:
    name = action.expect or ""
    return Target(
        selector=action.selector, role="element", name=name, page_origin=origin, seen="later"
    )
