"""Sending a notice as a webhook: one signed POST through the gate, with no redirect followed."""

import hmac
import math
import time
from contextlib import closing

from django_browser_ops.backends.http.connections import Connections
from django_browser_ops.backends.http.replies import BadReply, Reply
from django_browser_ops.delivery import events
from django_browser_ops.delivery.notices import NO_SECRET
from django_browser_ops.delivery.outbox import Failure
from django_browser_ops.egress.connector import Connector
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import BudgetExhausted, NavigationFailed, NotAuthorized
from django_browser_ops.models import Delivery
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.urls import parse_url
from django_browser_ops.values.user_agent import USER_AGENT
from django_browser_ops.values.webhook import Webhook

TIMEOUT_SECONDS = 20
_MAX_TRAFFIC_BYTES = 10_000_000
_GONE = 410


def signed(delivery: Delivery, context: Context) -> Webhook:
    """Return a delivery's webhook, or raise ``NotAuthorized`` if the context does not allow it."""
    if not context.webhook_secret:
        raise NotAuthorized(NO_SECRET)
    context.source_policy.check_page(delivery.address)
    webhook = Webhook.signed(
        delivery.address,
        events.body_of(delivery),
        id=str(delivery.pk),
        timestamp=int(time.time()),
        secret=context.webhook_secret,
    )
    if events.is_event(delivery):
        digest = hmac.digest(context.webhook_secret.strip().encode(), webhook.body, "sha256")
        webhook.headers["x-firecrawl-signature"] = f"sha256={digest.hex()}"
    return webhook


def post(webhook: Webhook, context: Context) -> Failure | None:
    """Post a webhook, and return why the receiver did not take it. The gate's refusal is raised."""
    switch = DeadMansSwitch(lease_until=math.inf)
    switch.limit_to(TIMEOUT_SECONDS)
    connector = Connector(
        policy=context.source_policy,
        switch=switch,
        max_bytes=_MAX_TRAFFIC_BYTES,
        proxy=context.upstream,
    )
    endpoint, is_tls = connector.admit_page(webhook.url), webhook.url.startswith("https:")
    with closing(Connections(owner=None)) as connections:
        connections.network.connector = connector
        try:
            with connections.send(_request(webhook), endpoint, is_tls=is_tls) as reply:
                return _judge(reply)
        except BadReply as fault:
            return Failure(f"The receiver's answer {fault}.")
        except NavigationFailed as error:  # The fetcher words it for a page.
            return Failure(error.message.replace("The page did not load", "No answer came"))
        except BudgetExhausted:
            return Failure(f"The receiver gave no answer within {TIMEOUT_SECONDS} s.")


def _request(webhook: Webhook) -> bytes:
    url = parse_url(webhook.url)
    headers = {"host": url.host, "user-agent": USER_AGENT, "connection": "close"}
    headers |= webhook.headers | {"content-length": str(len(webhook.body))}
    lines = [f"POST {url.href.removeprefix(url.origin)} HTTP/1.1", *map(": ".join, headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + webhook.body


def _judge(reply: Reply) -> Failure | None:
    """Judge a reply by its head alone. None of it is quoted, since it may repeat the URL."""
    if 200 <= reply.status < 300:
        return None
    message = f"The receiver answered {reply.status}."
    if 300 <= reply.status < 400:
        message += " A redirect is never followed: give the final URL."
    wish = dict(reply.headers).get("retry-after", "")
    seconds = int(wish) if wish.isdecimal() and len(wish) < 10 else 0
    return Failure(message, is_final=reply.status == _GONE, retry_after=seconds)
