"""``kind="preview"``: what a person is shown before approving. It dispatches nothing."""

from dataclasses import asdict, replace

from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.engine.step_checks import check_length, check_required
from django_browser_ops.errors import BudgetExhausted, InvalidInput
from django_browser_ops.reading.actions.constraints import has_scripts
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.values.action import Action
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.files import png_width
from django_browser_ops.values.secrets import with_secrets
from django_browser_ops.values.target import Target


class Preview(Handler):
    """Records each step's target as it is now, with a screenshot of the page."""

    needs = ("capture", "act")

    def run(self, session: BudgetedSession) -> Findings:
        operation = self.operation
        actions = list(enumerate(operation.request.actions, 1))
        # The picture comes first, since the images that it waits for move the targets.
        screenshot = session.capture("screenshot")
        session.check_content()
        before = Targets(session.read())
        origins = []
        for number, action in actions:
            aimed = replace(action, selector=_target(before, number, action).selector)
            origins.append(origin := session.locate(aimed, to_act=False))
            with_secrets(action, operation.context.secrets, origin=origin)
        snapshot = session.read()
        after = Targets(snapshot)
        targets = [
            asdict(replace(_target(after, number, action), origin=origin))
            for (number, action), origin in zip(actions, origins, strict=True)
        ]
        self._check_steps(after, origins, scripted=has_scripts(snapshot))
        width = png_width(screenshot.content) if screenshot else None
        data = {"title": snapshot.title, "targets": targets, "screenshot_width": width}
        data = operation.redactor.data(data)
        # What a person approves cannot be cut short.
        if (size := len(canonical_json(data))) > (limit := operation.budget.max_bytes):
            raise BudgetExhausted(f"The preview takes {size:,} bytes, and max_bytes is {limit:,}.")
        operation.switch.check()
        return Findings(data=data)

    def _check_steps(self, targets: Targets, origins: list[str], *, scripted: bool) -> None:
        """Refuse what is certain to fail. A script may fill a field or lift a limit at any step."""
        actions, secrets = self.operation.request.actions, self.operation.context.secrets
        for index, action in enumerate(actions[:1] if scripted else actions):
            filled = with_secrets(action, secrets, origin=origins[index])
            check_length(targets, index + 1, action, filled)
            if not scripted:
                check_required(targets, actions[:index], action)


def _target(targets: Targets, number: int, action: Action) -> Target:
    try:
        return targets.of(action)
    except InvalidInput as error:
        later = " Every target must be visible before the first step." if number > 1 else ""
        raise InvalidInput(f"Step {number}: {error.message}{later}") from None
