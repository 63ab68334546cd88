"""An office file is read as a page is, however it is served."""

from functools import partial

import pytest

from django_browser_ops import Action
from django_browser_ops.models import Artifact
from tests.support.office_files import docx_of, word_paragraph, xls_table, xlsx_table

ROWS = [["Name", "Price"], ["Planer", 22], ["Lathe", 310.5]]
FEES = "# Fees\n\n| Name | Price |\n| --- | --- |\n| Planer | 22 |\n| Lathe | 310.5 |"


@pytest.fixture
def fetch(browse):
    return partial(browse, render="never")


@pytest.mark.parametrize(
    ("make", "content_type"),
    [
        (xlsx_table, "application/zip"),
        (xlsx_table, "text/html"),
        (xls_table, "application/vnd.ms-excel"),
        (xls_table, "text/html; charset=utf-8"),
    ],
)
def test_a_file_is_known_by_its_content(read, site, make, content_type):
    result = read(site.serve("/", make(ROWS), content_type=content_type))

    assert (result.status, result.warnings, site.hits("/")) == ("ok", [], 1)
    assert result.data["markdown"] == FEES


def test_blank_lines_before_a_file_do_no_harm(fetch, site):
    url = site.serve("/", b"\r\n\n" + xls_table(ROWS), content_type="application/octet-stream")

    assert fetch(url).data["markdown"] == FEES


def test_a_list_is_extracted_from_a_sheet(fetch, site):
    item = {
        "type": "object",
        "properties": {"name": {"type": "string"}, "price": {"type": "number"}},
    }
    url = site.serve("/", xlsx_table(ROWS, '"£"0.00'))
    result = fetch(url, kind="extract", schema={"type": "array", "items": item})

    assert result.data == [{"name": "Planer", "price": 22}, {"name": "Lathe", "price": 310.5}]


def test_a_document_has_chunks_and_is_never_a_challenge(fetch, site):
    text = "Verify you are human to continue."
    result = fetch(
        site.serve("/", docx_of(word_paragraph("Help", "Heading1") + word_paragraph(text)))
    )

    assert (result.status, result.warnings) == ("ok", [])
    assert [chunk.text for chunk in result.chunks()] == [f"# Help\n\n{text}"]


def test_a_picture_that_a_document_links_to_is_not_fetched(fetch, site):
    picture = (
        '<w:p><w:r><w:pict><v:imagedata xmlns:v="urn:schemas-microsoft-com:vml" r:id="r0"/>'
        "</w:pict></w:r></w:p>"
    )
    content = docx_of(word_paragraph("Hello") + picture, url=site.serve("/picture", b""))

    assert (fetch(site.serve("/", content)).status, site.hits("/picture")) == ("ok", 0)


def test_a_damaged_file_is_unsupported(fetch, site):
    assert fetch(site.serve("/", xlsx_table(ROWS)[:900])).error.code == "UNSUPPORTED_CONTENT"


def test_a_download_gets_the_type_of_its_content(fetch, site):
    url = site.serve("/", xlsx_table(ROWS), content_type="application/octet-stream")
    fetch(url, capture=["download"])

    assert Artifact.objects.get().content_type.endswith("spreadsheetml.sheet")


@pytest.mark.browser
class TestDownloadsOfSteps:
    @pytest.fixture
    def url(self, site):
        headers = {"Content-Disposition": "attachment; filename=fees.xlsx"}
        site.serve("/fees", xlsx_table(ROWS), content_type="application/zip", headers=headers)
        return site.serve("/", "<a href=/fees>Export</a> <button>Help</button>")

    def test_the_file_of_the_last_step_is_read(self, browse, site, url):
        result = browse(url, steps=[Action("click", "a")])

        assert (result.data["markdown"], result.warnings) == (FEES, [])
        assert (result.final_url, site.hits("/fees")) == (f"{url}fees", 1)

    def test_the_file_of_an_earlier_step_is_dropped(self, browse, url):
        result = browse(url, steps=[Action("click", "a"), Action("hover", "button")])

        assert "Export" in result.data["markdown"]
        assert [each.code for each in result.warnings] == ["DOWNLOAD_DROPPED"]
