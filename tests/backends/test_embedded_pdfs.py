"""A page that exists to show a PDF gives the PDF's text."""

import gzip

import pytest

from django_browser_ops import Budget, SourcePolicy
from tests.support.documents import pdf_of

PDF = pdf_of("First boat", "Last boat")


@pytest.mark.parametrize(
    "markup",
    [
        "<embed src='/file#toolbar=0' type=application/pdf>",
        "<object data=/file width=600 height=600></object>",
        "<object data=/file><embed src=/file><p>Your browser shows no PDFs.</object>",
        "<iframe src=/file></iframe>",
    ],
)
def test_the_text_stands_where_the_pdf_is_embedded(read, site, markup):
    site.serve("/file", PDF, content_type="application/pdf")
    result = read(site.serve("/", f"<h1>Ferry</h1>{markup}"))
    assert result.data["markdown"] == "# Ferry\n\nFirst boat\n\nLast boat"
    assert (site.hits("/"), list(result.warnings)) == (1, [])


@pytest.mark.parametrize(
    "markup",
    ["<embed src=/file type=application/pdf>", "<object data=/file type=application/pdf></object>"],
)
def test_a_pdf_alone_is_the_main_content(read, site, markup):
    site.serve("/file", PDF, content_type="application/pdf")
    result = read(site.serve("/", markup), content="main")
    assert (result.data["markdown"], site.hits("/file")) == ("First boat\n\nLast boat", 1)


@pytest.mark.parametrize(
    "markup",
    [
        f"<p>{'A page of its own. ' * 100}</p><embed src=/file type=application/pdf>",
        "<p>Hello</p><embed hidden src=/file type=application/pdf>",
    ],
    ids=["long", "hidden"],
)
def test_other_pages_fetch_no_pdf(read, site, markup):
    assert (read(site.serve("/", markup)).status, site.hits("/file")) == ("ok", 0)


def test_a_pdf_that_the_policy_refuses_is_a_warning(read, use_context, site, other):
    use_context(
        source_policy=SourcePolicy(resource_hosts=[], allowed_networks=["127.0.0.0/8"], ports=None)
    )
    site.serve("/file", status=302, headers={"Location": other.serve("/file", PDF)})
    (warning,) = read(site.serve("/", "<embed src=/file type=application/pdf>")).warnings
    assert (warning.code, other.connections) == ("DOWNLOAD_DROPPED", 0)
    assert "resource_hosts" in warning.message


def test_an_embedded_pdf_counts_against_the_budget(read, site):
    site.serve("/file", gzip.compress(PDF + bytes(2_000_000)), headers={"Content-Encoding": "gzip"})
    result = read(
        site.serve("/", "<embed src=/file type=application/pdf>"),
        budget=Budget(max_download_bytes=100_000),
    )
    assert result.error.code == "BUDGET_EXHAUSTED"
