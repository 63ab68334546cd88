"""Crawling into a folder again updates it, and deletes nothing but its own files."""

import json

import pytest

from django_browser_ops import delete_crawl
from django_browser_ops.management.crawls.manifest import NAME, digest_of
from django_browser_ops.models import Crawl
from tests.crawling.versions import VersionedSite

MANUAL = {"/": ["/a", "/b", "/deep/c", "/d"], "/a": [], "/b": [], "/deep/c": [], "/d": []}


@pytest.fixture
def manual(site):
    (manual := VersionedSite(site)).link(MANUAL)
    return manual


@pytest.fixture
def crawl(call, loopback, site, tmp_path):
    usual = ("--delay", 0, "--render", "never", "--retries", 0, "--out", tmp_path)
    return lambda *arguments, path="/": call("crawl", site.url(path), *usual, *arguments)


def names(folder):
    return {path.name for path in folder.rglob("*.md")}


def test_new_changed_and_removed_pages_reach_the_folder(crawl, manual, site, tmp_path):
    crawl()
    (pages := next(tmp_path.rglob("a.md")).parent).joinpath("notes.md").write_text("Mine")
    (pages / "b.md").write_text("Edited")
    written_at = (pages / "a.md").stat().st_mtime_ns
    manual.link({"/": ["/a", "/d", "/new"], "/new": []})
    site.serve("/d", status=500)
    manual.sent.clear()
    assert "Changes: 1 added, 1 changed, 2 removed." in crawl().err
    assert names(tmp_path) == {"index.md", "a.md", "b.md", "d.md", "new.md", "notes.md"}
    assert "/new" in (pages / "index.md").read_text()
    assert not (pages / "deep").exists()
    assert ("/a" in manual.sent, (pages / "a.md").stat().st_mtime_ns) == (False, written_at)
    del site.routes["/d"]
    crawl()
    assert "d.md" not in names(tmp_path)


def test_it_is_updated_also_after_the_last_crawl_was_pruned(crawl, manual, tmp_path):
    crawl()
    delete_crawl((job := Crawl.objects.get()).pk, actor_id=job.actor_id)
    manual.link({"/": ["/a"]})
    crawl()
    assert names(tmp_path) == {"index.md", "a.md"}


def test_another_crawl_into_the_same_folder_deletes_nothing(crawl, manual, tmp_path):
    crawl()
    for _ in range(2):
        crawl(path="/deep/c")
    assert len(names(tmp_path)) == len(MANUAL)


def test_a_list_of_files_cannot_name_one_outside_the_folder(crawl, manual, tmp_path):
    crawl("--out", out := tmp_path / "out")
    (outside := tmp_path / "kept.md").write_bytes(b"Mine")
    stored = json.loads((out / NAME).read_text())
    entry = ["https://docs.test/", digest_of(b"Mine"), next(iter(stored["crawls"]))]
    stored["files"] |= {"../kept.md": entry, str(outside): entry}
    (out / NAME).write_text(json.dumps(stored))
    assert crawl("--out", out).status == 0
    assert outside.exists()
    (out / NAME).write_text("{")
    assert f"{NAME} cannot be read" in crawl("--out", out).err


def test_since_names_a_run(crawl, manual):
    crawl("--run", "monday", "--out", "-")
    assert "Changes: 0 added, 0 changed, 0 removed." in crawl("--since", "monday").err
    assert "Give a new name" in crawl("--since", "monday", "--run", "monday").err
    assert "no ended crawl" in crawl("--since", "sunday").err
    assert "differ: content" in crawl("--since", "monday", "--main").err
