"""The core needs no extra, and what needs one says which."""

import re
import subprocess
import sys

import pytest

from tests.support.processes import environment

WITHOUT_EXTRAS = """
import sys

class Missing:
    def find_spec(self, name, *_):
        if name in ("mcp", "pydantic", "pydantic_ai", "stagehand"):
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Missing())
import django
django.setup()
from django.core.management import call_command
"""


def without_extras(code):
    command = [sys.executable, "-c", WITHOUT_EXTRAS + code]
    return subprocess.run(command, env=environment(), capture_output=True, text=True)


@pytest.mark.slow
def test_the_core_and_the_plain_tools_work_without_them(transactional_db, loopback, site):
    done = without_extras(
        "from django_browser_ops.agents import BrowserTools\n"
        f"print(BrowserTools(actor_id='a', run_id='r').inspect_page({site.serve('/', 'Fine')!r}))"
    )
    assert "'text': 'Fine'" in done.stdout, done.stderr


@pytest.mark.slow
def test_the_http_api_is_served_without_them_and_mcp_names_its_own(transactional_db):
    done = without_extras(
        "from django.test import Client, override_settings\n"
        "from django_browser_ops import create_api_key\n"
        "override_settings(ROOT_URLCONF='django_browser_ops.urls', ALLOWED_HOSTS=['*']).enable()\n"
        "client = Client(headers={'Authorization': 'Bearer ' + create_api_key(actor_id='a')})\n"
        "for path in ('/v2/scrape', '/mcp'):\n"
        "    answer = client.post(path, {}, content_type='application/json')\n"
        "    print(answer.status_code, answer.json()['error'])"
    )
    assert re.match(r"400 .*\n501 .*django-browser-ops\[mcp\]", done.stdout), done.stderr


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ("llm", "import django_browser_ops.agents.pydantic_ai"),
        ("mcp", "call_command('runbrowsermcp', actor='a')"),
        ("stagehand", "from django_browser_ops.backends import StagehandBackend as B; B()"),
    ],
)
def test_a_missing_extra_is_named(extra, code):
    assert f"django-browser-ops[{extra}]" in without_extras(code).stderr.splitlines()[-1]
