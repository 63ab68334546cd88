"""``kind="preview"``: what a person is shown before approving. It dispatches nothing."""

from dataclasses import asdict, replace

from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.guard import GuardedPage, preview_targets
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.engine.step_checks import check_required, check_value
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.reading.actions.constraints import has_scripts
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.files import png_width
from django_browser_ops.values.parameters import parameter_names
from django_browser_ops.values.secrets import with_secrets
from django_browser_ops.values.target import PREVIEW_VERSION, Target


class Preview(Handler):
    """Records each step's target as it is now, with a screenshot of the page."""

    needs = ("capture", "act")

    def run(self, session: BudgetedSession) -> Findings:
        operation = self.operation
        session.finish_loading()
        session.settle()
        # The picture comes first, since the images that it waits for move the targets.
        screenshot = session.capture("screenshot")
        session.check_content()
        origins = []
        for action, target in zip(operation.request.actions, self._targets(session), strict=True):
            origin = target.page_origin
            if target.seen != "later":
                origin = session.locate(action.aimed_at(target.selector), to_act=False)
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
        data = operation.redactor.data(data) | {"version": PREVIEW_VERSION}
        # What a person approves cannot be cut short.
        if (size := len(canonical_json(data))) > (limit := operation.budget.max_bytes):
            raise BudgetExhausted(f"The preview takes {size:,} bytes, and max_bytes is {limit:,}.")
        operation.switch.check()
        return Findings(data=data)

    def _targets(self, session: BudgetedSession) -> list[Target]:
        return preview_targets(GuardedPage(session.read()), self.operation.request)

    def _check_steps(self, page: Targets, targets: list[Target], *, scripted: bool) -> None:
        """Refuse what is certain to fail. A script may fill a field or lift a limit at any step."""
        actions = [
            action.aimed_at(target.selector)
            for action, target in zip(self.operation.request.actions, targets, strict=True)
        ]
        for index, action in enumerate(actions[:1] if scripted else actions):
            if targets[index].seen == "later":
                return
            if not parameter_names([action]):
                secrets = self.operation.context.secrets
                filled = with_secrets(action, secrets, origin=targets[index].origin)
                check_value(page, index + 1, action, filled)
            if not scripted:
                check_required(page, actions[:index], action)
