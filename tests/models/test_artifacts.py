from datetime import timedelta

import pytest
from django.core.files.storage import InMemoryStorage

from django_browser_ops import Budget, cancel
from django_browser_ops.backends import FakeBackend, FakePage
from django_browser_ops.lifecycle.retention import prune
from django_browser_ops.models import Artifact, Operation
from django_browser_ops.reading.documents.document import Limits
from django_browser_ops.reading.documents.formats import read_document
from tests.support.documents import PNG, size_of_png
from tests.support.site import Site

URL = "https://example.com/"


def files(result):
    found = {}
    for artifact in Operation.objects.get(pk=result.operation_id).artifacts.all():
        with artifact.file.open() as file:
            found[artifact.kind] = file.read()
    return found


def page_with_image(site, url):
    html = f'<meta property="og:image" content="{url}"><p>Fine</p>'
    return site.serve("/", html, headers={"Content-Security-Policy": "default-src 'none'"})


@pytest.fixture
def fake_files(use_context):
    use_context(backend=(backend := FakeBackend({URL: FakePage(files={"screenshot": PNG})})))
    return backend


@pytest.mark.browser
def test_a_screenshot_and_a_pdf_are_stored_and_bounded(browse, site):
    site.hang("/never")
    url = site.serve("/", '<h1>Tall</h1><img src="/never"><div style="height: 300000px"></div>')
    captured = files(browse(url, capture=("screenshot", "pdf")))
    assert size_of_png(captured["screenshot"]) == (1280, 8000)
    assert "Tall" in read_document(captured["pdf"], Limits()).html


@pytest.mark.browser
def test_the_preview_image_is_fetched_through_redirects(browse, site):
    with Site("127.0.0.2") as cdn:
        cdn.serve("/real", PNG, content_type="application/octet-stream")
        moved = cdn.serve("/moved", status=302, headers={"Location": "/real"})
        assert files(browse(page_with_image(site, moved), capture=["image"])) == {"image": PNG}
    assert Artifact.objects.get().content_type == "image/png"


@pytest.mark.browser
def test_a_preview_image_that_the_policy_refuses_is_not_fetched(browse, site, configure):
    configure(POLICY={"allowed_networks": ["127.0.0.1/32"], "ports": None})
    with Site("127.0.0.2") as forbidden:
        moved = site.serve("/moved", status=302, headers={"Location": forbidden.serve("/", PNG)})
        result = browse(page_with_image(site, moved), capture=["image"])
    assert (result.status, files(result), forbidden.connections) == ("ok", {}, 0)
    assert Operation.objects.get().refused_hosts == [f"127.0.0.2:{forbidden.port}"]


@pytest.mark.browser
@pytest.mark.parametrize(
    "reply",
    [
        {"body": "<svg onload='alert(1)'/>", "content_type": "image/svg+xml"},
        {"body": "<script>alert(1)</script>", "content_type": "image/png"},
        {"body": PNG, "status": 404},
        {"delay": 3600},
    ],
)
def test_anything_but_a_picture_is_left_out_and_the_page_is_kept(browse, site, reply):
    url = page_with_image(site, site.serve("/image", **reply))
    browse(url)  # The launch of the browser is not to use up the budget.
    result = browse(url, capture=["image"], budget=Budget(max_seconds=8))
    assert (result.status, files(result)) == ("ok", {})


def test_artifacts_have_no_public_url_by_default(browse, fake_files, settings, tmp_path):
    settings.MEDIA_ROOT, settings.MEDIA_URL = tmp_path / "media", "/media/"
    assert files(browse(URL, capture=["screenshot"])) == {"screenshot": PNG}
    assert not settings.MEDIA_ROOT.exists()
    with pytest.raises(ValueError, match="no public URL"):
        _ = Artifact.objects.get().file.url


def test_the_host_chooses_the_storage(browse, fake_files, settings, tmp_path):
    in_memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"browser_ops": in_memory}
    assert files(browse(URL, capture=["screenshot"])) == {"screenshot": PNG}
    assert list(tmp_path.iterdir()) == []


class WholePathStorage(InMemoryStorage):
    """Lists a folder as django-storages' AzureStorage does: whole paths, with its location."""

    def listdir(self, path):
        return [], [f"location/{path}/{name}" for name in super().listdir(path)[1]]

    def delete(self, name):
        if "/" in name:  # A container has no folders to delete.
            super().delete(name)


def test_pruning_deletes_files_from_a_storage_that_lists_whole_paths(browse, fake_files, settings):
    settings.STORAGES = settings.STORAGES | {
        "browser_ops": {"BACKEND": f"{__name__}.WholePathStorage"}
    }
    browse(URL, capture=["screenshot"])
    file = Artifact.objects.get().file
    assert file.storage.exists(file.name)
    assert prune(timedelta(0)) == 1
    assert not file.storage.exists(file.name)


def test_a_file_over_the_limit_exhausts_the_budget(browse, fake_files, monkeypatch):
    monkeypatch.setattr("django_browser_ops.engine.budgeted_session.MAX_FILE_BYTES", 10)
    assert browse(URL, capture=["screenshot"]).error.code == "BUDGET_EXHAUSTED"


def test_pruning_deletes_files_even_those_of_a_fenced_worker(browse, fake_files, tmp_path):
    browse(URL, capture=["screenshot"])
    running = Operation.objects.filter(state="active")
    fake_files.before["capture"] = lambda: cancel(running.get().pk, actor_id="user:1")
    assert files(browse(URL, capture=["screenshot"])) == {}
    assert len(list(tmp_path.rglob("*.png"))) == 2
    assert prune(timedelta(0)) == 2
    assert list((tmp_path / "browser_ops_artifacts").iterdir()) == []
