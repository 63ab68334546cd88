"""The stale-approval check: is a step's target still what the person approved?"""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import filterfalse

from django_browser_ops.engine import target_changes
from django_browser_ops.engine.totals import AllowedTotals
from django_browser_ops.errors import ApprovalStale, InvalidInput
from django_browser_ops.reading.actions.surroundings import SIGNED_SUM
from django_browser_ops.reading.actions.targets import TELLING_NAME, Targets
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.parameters import parameter_names
from django_browser_ops.values.target import Target


class StaleApprovalCheck:
    """Compares the targets on the page with those of the preview, and raises ``ApprovalStale``.

    Before the first step, all that the reviewer saw must be the same. From then on, and on every
    use of a standing approval, the page may change, but for its targets, destinations and amounts.
    """

    def __init__(self, operation: LeasedOperation, approved: list[Target]) -> None:
        self._request = operation.request
        self._actions = operation.request.actions_with_params
        self._redactor = operation.redactor
        self._approved = approved
        self._varying = {
            index for index, step in enumerate(self._request.actions) if parameter_names([step])
        }
        self._echoes: set[str] = set()
        """What the fields that take parameters have held, which the page may show elsewhere."""

    def target(
        self, targets: Targets, index: int, *, done: int, origin: str = "", stayed: bool = False
    ) -> Target:
        """Return a step's target on the page, if it is as approved after the steps ``done``.

        ``stayed`` says that those have opened no other document.
        """
        approved, action = self._approved[index], self._actions[index]
        with self.stale_if_unusable(index):
            found = replace(targets.of(action, hidden=approved.seen == "hidden"), origin=origin)
        if index in self._varying:
            approved = replace(approved, choice=found.choice)
        keys = {self._approved[each].key for each in self._varying}
        for key in filterfalse(TELLING_NAME.search, keys):
            self._echoes.update(each.values.get(key, "") for each in (*self._approved, found))
        if stayed and approved.goes_to_own_page and found.goes_to_own_page:
            # An editor that saves its first draft renames its own page, from "add" to "edit".
            method, _, _ = approved.destination.partition(" ")
            approved = replace(
                approved, destination=f"{method} {found.destination.partition(' ')[2]}"
            )
        # Scrubbed as the preview was, so that a secret on the page is no difference.
        comparable = Target(**self._redactor.data(asdict(found)))
        ceiling = self._request.flow.max_total
        typed = [text for each in self._actions for text in each.arguments]
        totals = AllowedTotals(self._approved, ceiling, targets.language, self._echoes, typed)
        sent = {
            key: new for key, new in comparable.values.items() if approved.values.get(key) != new
        }
        if index in self._varying:
            sent |= dict.fromkeys((found.key, found.name), action.arguments[0])
            # A parameter may give an option's value, and its price is in its label.
            if SIGNED_SUM.search(found.choice):
                sent[found.name or found.key] = found.choice
        differences = [
            *totals.field_objections(sent, comparable),
            *self._changes(approved, comparable, totals, done),
        ]
        if differences:
            raise self.error(index, "; ".join(differences))
        return found

    @contextlib.contextmanager
    def stale_if_unusable(self, index: int) -> Iterator[None]:
        """The target was found or expected, so one that is missing or unusable is a change."""
        try:
            yield
        except InvalidInput as error:
            raise self.error(index, error.message.rstrip(".")) from None

    def error(self, index: int, change: str) -> ApprovalStale:
        approved = self._approved[index]
        step = f"Step {index + 1} ({approved.description})"
        why = "is not as expected" if approved.seen == "later" else "has changed"
        return ApprovalStale(f"{step} was not dispatched, as the page {why}: {change}.")

    def _changes(
        self, approved: Target, found: Target, totals: AllowedTotals, done: int
    ) -> Iterator[str]:
        flow = self._request.flow
        if flow.max_total or flow.uses or approved.seen != "shown":
            yield from totals.objections(approved, found)
            approved = replace(approved, totals=found.totals)
        if approved.seen == "later":
            yield from target_changes.elsewhere(approved, found)
            return
        if flow.max_total:
            approved, found = totals.without_money(approved, found)
        if flow.uses or approved.seen == "hidden":
            approved = replace(approved, amounts=None)
        if approved.seen == "hidden":
            approved = replace(approved, text=found.text, text_digest=found.text_digest)
        if not (done or flow.uses):
            yield from target_changes.changes(approved, found)
            return
        # An earlier use has left its own values in the fields that the steps set.
        steps = len(self._actions) if flow.uses else done
        typed = [text for action in self._actions[:done] for text in action.arguments]
        typed += [*(target.choice for target in self._approved[:done]), *self._echoes]
        touched = {target.key for target in self._approved[:steps]}
        yield from target_changes.changes_that_matter(approved, found, touched=touched, typed=typed)
