import os
import subprocess
import sys

SCRIPT = """
import django, sys
django.setup()
from django_browser_ops import Context, enqueue, monitoring, propose
import django_browser_ops.urls
from django_browser_ops.values.request import Request

schema = {"properties": {"heading": {"type": "string", "x-selector": "h1"}}}
Request.parse(kind="extract", url="https://example.com/", schema=schema, wait_for="h1")
print(*sys.modules)
"""


def test_a_web_process_loads_no_browser_and_no_reader():
    """The import contract cannot tell a late import from one at the top of a file. This can."""
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings", "TEST_DATABASE": ""}
    loaded = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    ours = {f"django_browser_ops.{part}" for part in ("engine", "backends", "reading")}
    assert "django_browser_ops.admin" in loaded.split()
    assert set(loaded.split()) & {*ours, "playwright", "lxml"} == set()
