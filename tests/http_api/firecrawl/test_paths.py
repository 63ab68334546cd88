import re

import pytest

from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.crawling.scope import matches
from django_browser_ops.errors import InvalidInput
from django_browser_ops.http_api.firecrawl.options import Options
from django_browser_ops.http_api.firecrawl.paths import take_paths

PATHS = [
    *("/", "/blog", "/blog/", "/blog/2024/tea", "/blogs", "/en/blog/7", "/de/docs/a.pdf"),
    *("/docs/apdf", "/docs/v1/x", "/docs/v12", "/a-b", "/price$"),
]


def globs_of(pattern):
    return take_paths(Options({"includePaths": [pattern]}), "includePaths")


@pytest.mark.parametrize(
    "pattern",
    [
        *("", ".*", "blog", "blog/.*", "/blog/*", "^/blog/.+$", "^/blog/?$", "^/$", r"\.pdf$"),
        *(r"^/blog/\d{4}/", r"/v\d+", "^/(en|de)/", "^/(?:en/)?blog", "^/blogs$|pdf", r"a\-b"),
        *("^/blog/[^/]+", "^/docs/v[0-9]/.*", "^/blog(/|$)", "^/blog(/.*)?$", r"price\$"),
    ],
)
def test_globs_match_the_paths_that_the_expression_does(pattern):
    globs = globs_of(pattern)
    for path in PATHS:
        for query in ("", "?x=y") if not pattern.endswith((".+$", "]+")) else ("",):
            url = PageUrl.of(f"https://shop.example{path}{query}")
            assert matches(url, globs) == bool(re.search(pattern, path)), (path, globs)


@pytest.mark.parametrize(
    "pattern", ["*.pdf", "(?!blog)", "^/[^/]+$", r"\w+/x", "(a|b)" * 9, "a$b", "(", "((a))", 7]
)
def test_an_expression_that_no_glob_equals_is_refused(pattern):
    with pytest.raises(InvalidInput, match="includePaths"):
        globs_of(pattern)
