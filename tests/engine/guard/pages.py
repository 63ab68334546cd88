"""Puts pages to the guard without a browser. ``«a|b»`` is ``a`` at the preview, and ``b`` later."""

import re
from dataclasses import replace

from django_browser_ops import Action, Context
from django_browser_ops.api.proposals import preview_request
from django_browser_ops.engine.guard import Guard, GuardedPage, preview_targets
from django_browser_ops.errors import ApprovalStale
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import leased_operation

URL = "https://shop.test/"
BUY = Action("click", "#buy")
BUTTON = "<button id=buy>Buy</button>"
CEILING = ("25.00", "USD")
PROSE = "<p>" + "Fine tea from the hills. " * 40 + "</p>"


def form(inside=""):
    return f"<form id=f method=post action=/order>{inside}{BUTTON}</form>"


def rows(*names, row="<li>{}</li>", around="<ul>{}</ul>"):
    cells = (
        f"<b>{name}</b> <i>No open tasks</i><form method=post action=/delete>"
        f"<input type=hidden name=label value='{name}'><button>Delete</button></form>"
        for name in names
    )
    return around.format("".join(map(row.format, cells)))


def versions(html):
    return [re.sub(r"«(.*?)\|(.*?)»", group, html, flags=re.DOTALL) for group in (r"\1", r"\2")]


def page_of(html):
    return GuardedPage(Snapshot.from_html(f"<body>{html}", url=URL))


def objection(html, *steps, pages=None, given=None, **terms):
    """Return why the guard stops the steps, or "" if it lets them all go ahead.

    ``pages`` has the page before each step, where that is not the second version of ``html``.
    """
    steps = steps or (BUY,)
    before, after = versions(html)
    request = preview_request(URL, steps, budget=None, **terms)
    approved = preview_targets(page_of(before), request)
    request = replace(request, kind="act", params=given)
    guard = Guard(leased_operation(request, Context(actor_id="a", run_id="r")), approved)
    pages = list(map(page_of, pages or [after] * len(steps)))
    try:
        for index, target in enumerate(approved):
            if target.seen != "later":
                guard.check(pages[0], index, done=0)
        for index, page in enumerate(pages):
            guard.check(page, index, done=index)
    except ApprovalStale as stale:
        return stale.message
    return ""


def after_a_fill(html, **terms):
    """Return the objection to buying, if filling a field has made the page its second version."""
    before, after = versions(form(f"<input id=note>{html}"))
    steps = (Action("fill", "#note", ["Ring twice"]), BUY)
    return objection(before, *steps, pages=[before, after], **terms)


def on_a_later_page(html, *, first="<p>Tea $20.00</p>", outside="", **terms):
    """Return the objection to buying on a page that the preview did not see."""
    steps = (BUY, Action("click", "#buy", expect="Buy"))
    return objection(form(first), *steps, pages=[form(first), form(html) + outside], **terms)
