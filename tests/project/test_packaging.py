"""The wheel is complete: it does the main job with no checkout behind it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
PAGE = "<title>Shipped</title><body><script>document.body.append('Drawn by a script')</script>"

INSPECT = """
import json, sys

import django
from django.conf import settings
from django.core.management import call_command

settings.configure(
    INSTALLED_APPS=["django_browser_ops"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}},
    BROWSER_OPS={"POLICY": {"allowed_networks": ["127.0.0.0/8"], "ports": None}},
)
django.setup()
call_command("migrate", verbosity=0)

import django_browser_ops

result = django_browser_ops.run(actor_id="a", run_id="r", kind="inspect", url=sys.argv[1])
print(json.dumps({"imported_from": django_browser_ops.__file__, "result": result.to_dict()}))
"""


def python(*args, **options):
    done = subprocess.run(
        [sys.executable, *args], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package_files(parent):
    return {
        path.relative_to(parent)
        for path in (parent / "django_browser_ops").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    dist, target = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("installed")
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", dist, ROOT, cwd=dist)
    [wheel] = dist.glob("*.whl")
    python("-m", "pip", "install", "--no-index", "--no-deps", "--target", target, wheel)
    return target


def test_every_file_of_the_package_ships(installed):
    shipped = package_files(installed)

    assert shipped == package_files(ROOT)
    assert {".js", ".json", ".typed"} <= {path.suffix for path in shipped}


def test_nothing_but_the_package_is_installed(installed):
    names = [path.name for path in installed.iterdir() if path.suffix != ".dist-info"]

    assert names == ["django_browser_ops"]


def test_the_installed_package_inspects_a_page(installed, site, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(installed)}
    printed = python("-c", INSPECT, site.serve("/", PAGE), cwd=tmp_path, env=environment)
    report = json.loads(printed)

    assert Path(report["imported_from"]).is_relative_to(installed)
    assert report["result"]["error"] is None
    assert report["result"]["data"]["title"] == "Shipped"
    assert "Drawn by a script" in report["result"]["data"]["markdown"]
