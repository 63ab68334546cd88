"""Watch a product's price, and tell the site's ``MANAGERS`` when it changes."""

from typing import Any

from django.core.mail import mail_managers
from django_browser_ops import watch
from django_browser_ops.models import Change, Watch

RUN = "prices"
PRICE = {"type": "object", "properties": {"price": {"type": "number"}}, "required": ["price"]}


def watch_price(url: str, *, every: float) -> Watch:
    return watch(actor_id="demo", run_id=RUN, url=url, schema=PRICE, every=every)


def mail_the_change(*, watch: Watch, change: Change, **kwargs: Any) -> None:
    if watch.run_id == RUN:
        before, after = change.before["price"], change.after["price"]
        mail_managers("A price has changed", f"{watch.url} went from {before} to {after}.")
