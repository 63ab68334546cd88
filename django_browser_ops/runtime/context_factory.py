"""Asks the host for a context: its ``CONTEXT_FACTORY``, or else the settings."""

from django.utils.module_loading import import_string

from django_browser_ops.conf import conf
from django_browser_ops.errors import NotAuthorized, ProviderError
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.worker_pool import own_pool


def default_context(*, actor_id: str, run_id: str) -> Context:
    return Context(
        actor_id=actor_id,
        run_id=run_id,
        source_policy=conf.policy,
        webhook_secret=conf.webhook_secret,
    )


def factory_name() -> str:
    """Return what a message calls the source of contexts."""
    path = conf.context_factory
    return f"CONTEXT_FACTORY ({path})" if path else 'BROWSER_OPS["POLICY"]'


def call_factory(*, actor_id: str, run_id: str) -> Context:
    """Return this actor's and this run's context. It raises whatever the factory raises."""
    path = conf.context_factory
    context = (import_string(path) if path else default_context)(actor_id=actor_id, run_id=run_id)
    if not isinstance(context, Context):
        raise ProviderError(f"{factory_name()} returned {type(context).__name__}, not a Context.")
    if (context.actor_id, context.run_id) != (actor_id, run_id):
        raise NotAuthorized(f"{factory_name()} returned another actor's or run's context.")
    return own_pool().context(context)
