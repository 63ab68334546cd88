"""A title that an app sets late, or from the heading in view, is no change."""

from types import SimpleNamespace

import pytest

from django_browser_ops.crawling.text_digests import text_digest

TEXT = "Some words.\n\n## [Tools](https://a.test/#/glue?id=tools)\n\nA clamp."


def digest(title, markdown):
    return text_digest(SimpleNamespace(data={"title": title, "markdown": markdown}), "inspect")


@pytest.mark.parametrize("title", ["Works", "Tools - Works", "Glue | Works"])
def test_a_passing_title_is_no_change(title):
    assert digest(title, f"# Glue\n\n{TEXT}") == digest("Glue | Works", TEXT)


@pytest.mark.parametrize(
    ("title", "markdown"),
    [
        ("Paste | Works", TEXT),
        ("Glue | Works", f"# Paste\n\n{TEXT}"),
        ("Glue | Works", TEXT.replace("Tools", "Kit")),
        ("Works", TEXT),
    ],
)
def test_another_title_or_heading_is_a_change(title, markdown):
    assert digest(title, markdown) != digest("Glue | Works", TEXT)
