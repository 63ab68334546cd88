import pytest

from django_browser_ops.backends import HttpBackend
from django_browser_ops.testing import BackendConformance


class TestHttpBackend(BackendConformance):
    @pytest.fixture
    def backend(self):
        return HttpBackend()
