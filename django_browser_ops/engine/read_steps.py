"""Holds the steps of a read to reading, where the site would take a GET as an order."""

from django_browser_ops.errors import ApprovalRequired
from django_browser_ops.reading.acting_links import form_acts, link_acts, link_around, url_acts
from django_browser_ops.reading.actions.constraints import is_submit_button
from django_browser_ops.reading.actions.controls import Controls
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.reading.sign_in import is_for_signing_in, sign_out_links, signs_out
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.action import Action

_ADVICE = "says that it changes something, and the session is signed in. Propose the steps instead."


def check_only_reads(page: Snapshot, number: int, step: Action) -> None:
    """Raise ``ApprovalRequired`` if a step would follow a link, or send a GET form, that acts."""
    if not step.may_submit:
        return
    control = Controls(page).find(step)
    if found := link_around(page, control):
        if link_acts(*found) or found[1] in sign_out_links(page):
            raise ApprovalRequired(f"Step {number} was not taken: its link {_ADVICE}")
        return
    control = next(control.iterancestors("button"), control)
    sends = is_submit_button(control) or (step.method == "press" and "Enter" in step.arguments)
    form = Targets(page).form_of(control) if sends else None
    if form is not None and form_acts(page, form, control):
        raise ApprovalRequired(f"Step {number} was not taken: its form {_ADVICE}")


def check_destination(url: str) -> None:
    """Raise ``ApprovalRequired`` if a step's script or redirect leaves for a URL that acts."""
    if not is_for_signing_in(url) and (signs_out(url) or url_acts(url, is_signed_in=True)):
        raise ApprovalRequired(f"A step was stopped: the URL that it leads to {_ADVICE}")
