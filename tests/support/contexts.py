"""A CONTEXT_FACTORY whose answer a test sets, through the ``use_context`` fixture."""

from django_browser_ops import Context

arguments = {}


def build(*, actor_id, run_id):
    return Context(actor_id=actor_id, run_id=run_id, **arguments)
