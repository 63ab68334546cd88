import pytest
from hypothesis import given
from hypothesis import strategies as st

from django_browser_ops.management.crawls.file_names import FileNames


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/", "index.md"),
        ("/docs/", "docs/index.md"),
        ("/docs/intro.html", "docs/intro.md"),
        ("/list?page=2", "list-page=2.md"),
        ("/caf%C3%A9", "café.md"),
        ("/%2e%2e%2f%2e%2e%2fetc/passwd", "__.._etc/passwd.md"),
        ("/a%5C..%5Cb", "a_.._b.md"),
        ("/.git/config", "_git/config.md"),
        ("/con", "_con.md"),
        ("/notes.md/a", "notes.md_/a.md"),
    ],
)
def test_a_name_follows_the_url(path, name):
    assert str(FileNames(".md").path_of(f"https://docs.test{path}")) == f"docs.test/{name}"


def test_urls_that_would_share_a_file_get_one_each():
    names = FileNames(".md")
    paths = ["/a", "/a.html", "/A", "/a?", "/" + "x" * 500, "/" + "x" * 501]
    assert len({str(names.path_of(f"https://docs.test{path}")).lower() for path in paths}) == 6


@given(st.lists(st.sampled_from(["/", "..", ".", "%2F", "%2e", "%00", "?", "é" * 200, " ", ":"])))
def test_every_name_is_inside_the_folder_and_short_enough(pieces):
    path = FileNames(".md").path_of("http://[::1]:8000/" + "".join(pieces))
    assert not path.is_absolute()
    assert all(part.strip(".") and len(part.encode()) < 255 for part in path.parts)
    assert len(str(path).encode()) < 1_000
