"""The tutorial's blocks, followed in order in an empty folder, give working link previews."""

import re
import shlex
from pathlib import Path

import pytest

from tests.project.fresh_site import FreshSite

pytestmark = pytest.mark.browser

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL)
PAGE = '<title>Tea &lt;b&gt;</title><meta name="description" content="How to brew it"><h1>Tea</h1>'
VISITOR = "from django.test import Client\nclient = Client(headers={'host': 'localhost'})\n"


def follow_tutorial(project):
    """Write the files and run the commands, but return the worker's command unrun.

    Django's test client stands in for ``runserver``.
    """
    for language, block in BLOCKS:
        if language != "sh":
            project.append(block.split()[1], block)
            continue
        for line in block.splitlines():
            program, *args = shlex.split(line, comments=True)
            if program == "django-admin":
                project.python("-m", "django", *args)
            elif "runbrowserworker" in args:
                worker = args
            elif "runserver" not in args:
                project.python(*args)
    return worker


def paste(project, url):
    return project.shell(
        f"{VISITOR}print(client.post('/', {{'url': {url!r}}}, follow=True).content.decode())"
    )


def reload(project):
    return project.shell(f"{VISITOR}print(client.get('/').content.decode())")


def test_pasted_links_get_previews_and_private_ones_are_refused(tmp_path, site):
    project = FreshSite(tmp_path)
    worker = follow_tutorial(project)
    url = site.serve("/", PAGE)

    assert "Reading…" in paste(project, url)
    project.python(*worker, "--burst")
    assert "NOT_AUTHORIZED" in reload(project)
    assert site.hits("/") == 0

    # Tests have no public site, so this one's address is opened in place of one.
    policy = {"allowed_networks": ["127.0.0.1/32"], "ports": None}
    project.append("mysite/settings.py", f"BROWSER_OPS = {{'POLICY': {policy}}}\n")
    paste(project, url)
    project.python(*worker, "--burst")
    page = reload(project)
    assert ">Tea &lt;b&gt;</a>" in page
    assert "<p>How to brew it</p>" in page

    page = paste(project, "ftp://example.com/")
    assert "errorlist" in page
    assert page.count("<h2>") == 2
