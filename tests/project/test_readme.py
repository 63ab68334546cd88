"""The README's examples work as written, in a site fresh from ``startproject``."""

import re
import shlex
from pathlib import Path

import pytest

from tests.project.fresh_site import FreshSite

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
EXAMPLE_URL = "https://example.com/"
PAGE = "<title>Example Domain</title><h1>Example Domain</h1><p>This domain is for examples.</p>"

BLOCKS = re.findall(r"^```python\n(.*?)^```", README, re.MULTILINE | re.DOTALL)
SETTINGS = [block for block in BLOCKS if block.startswith("# settings.py")]
EXAMPLES = [block for block in BLOCKS if block not in SETTINGS]
# The tests have the extra `search`, which would download its model.
NO_MODEL = 'BROWSER_OPS["SEARCH_MODEL"] = False\n'
COMMANDS = re.findall(r"^python manage\.py (.*)", README, re.MULTILINE)


@pytest.fixture
def url(site):
    return site.serve("/", PAGE)


def new_project(path, settings):
    project = FreshSite(path)
    project.python("-m", "django", "startproject", "mysite", ".")
    project.append("mysite/settings.py", "".join(settings))
    return project


def on_loopback(example, url):
    assert re.findall(r"https?://[^\s\"']+", example) == [EXAMPLE_URL]
    return example.replace(EXAMPLE_URL, url)


def promised_output(example):
    return re.findall(r"^print\(.*\)  # (.*)", example, re.MULTILINE)


def test_examples_print_what_their_comments_say(tmp_path, url):
    project = new_project(tmp_path, [*SETTINGS, NO_MODEL])
    migrate, worker = (["manage.py", *shlex.split(command)] for command in COMMANDS)
    project.python(*migrate)

    with project.running(*worker):
        printed = [project.shell(on_loopback(example, url)).splitlines() for example in EXAMPLES]

    assert printed
    assert printed == [promised_output(example) for example in EXAMPLES]


def test_localhost_is_refused_until_the_setting_allows_it(tmp_path, url):
    project = new_project(tmp_path, [block for block in SETTINGS if "BROWSER_OPS" not in block])
    project.python("manage.py", "migrate")

    printed = project.shell(
        "from django_browser_ops import run\n"
        f"print(run(actor_id='a', run_id='r', kind='inspect', url={url!r}).error.code)"
    )

    assert printed == "NOT_AUTHORIZED\n"
