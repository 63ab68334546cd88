"""Tells whether two contexts read the same thing, without keeping what they hold."""

import json
import secrets
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.crypto import salted_hmac

from django_browser_ops.conf import conf
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.request import Request

_SALT = "django_browser_ops.context_digest"
_KEY_OF_THIS_PROCESS = secrets.token_bytes()


def context_digest(context: Context, request: Request) -> str:
    """Return a digest of all in a context that shapes a request's result, but ``allowed_hosts``.

    It is keyed with ``SECRET_KEY``, so nobody can test guesses of a secret against a stored one.
    """
    policy, login = context.source_policy, context.logins.get(request.login or "")
    budget = request.full_budget(conf.budget).tightened_by(context.budget or Budget())
    parts: list[Any] = [
        context.actor_id,
        [context.storage_state, context.headers, context.proxy],
        [context.locale, context.timezone, context.user_agent],
        login and [login.url, [step.to_dict() for step in login.steps], login.signed_in],
        {
            name: [s.value, sorted(s.origins)]
            for name, s in context.secrets_typed_by(request).items()
        },
        [policy.resource_hosts, policy.ports, policy.allowed_networks, policy.read_posts],
        [getattr(context.backend, "name", None), budget.max_bytes],
    ]
    if request.kind == "extract":
        model = context.model if context.consent else None
        parts.append([_name_of(each) for each in (model, *context.sources)])
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return salted_hmac(_SALT, text, _key(), algorithm="sha256").hexdigest()


def _key() -> str | bytes:
    """Return ``SECRET_KEY``. A script that has none uses its own results only while it runs."""
    try:
        return settings.SECRET_KEY
    except ImproperlyConfigured:
        return _KEY_OF_THIS_PROCESS


def _name_of(thing: Any) -> str:
    """Return a name for a model or a source that is the same in every process."""
    if isinstance(name := getattr(thing, "model_name", thing), str):
        return name
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}.{named.__qualname__}"


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else str(value)
