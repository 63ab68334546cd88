import pytest

from django_browser_ops.backends import StagehandBackend
from django_browser_ops.testing import BackendConformance

pytestmark = pytest.mark.browser


class TestStagehandBackend(BackendConformance):
    @pytest.fixture
    def backend(self):
        return StagehandBackend()
