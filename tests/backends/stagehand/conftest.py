import pytest

from django_browser_ops.backends import StagehandBackend


@pytest.fixture
def stagehand(transactional_db, loopback, use_context, configure):
    """Put operations on a ``StagehandBackend``. Takes its ``callback``, and context arguments."""
    configure(BUDGET={"max_seconds": 150})

    def stagehand(callback=None, **context):
        use_context(backend=(backend := StagehandBackend(model=callback)), **context)
        return backend

    return stagehand
