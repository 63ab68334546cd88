import pytest

from django_browser_ops.backends import FakeBackend
from tests.llm.scripted import URL


@pytest.fixture
def read(browse, use_context):
    """Extract from some HTML with a scripted model."""

    def read(html, schema, model, *, url=URL, consent=True, secrets=None, **arguments):
        backend = FakeBackend({url: f'<html lang="en"><body>{html}'})
        use_context(backend=backend, model=model.model, consent=consent, secrets=secrets)
        return browse(url, schema=schema, **arguments)

    return read
