import subprocess
import sys

ON_DEMAND = {
    "babel",
    "dateparser",
    "json_repair",
    "jsonschema",
    "liteparse",
    "mammoth",
    "pypdfium2",
    "xlrd",
}


def test_the_engine_loads_no_library_that_only_some_operations_need():
    script = "import sys, django_browser_ops.engine.execution; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lxml" in loaded
    assert ON_DEMAND.intersection(loaded) == set()
