import pytest

from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.reading.documents.document import Limits
from django_browser_ops.reading.documents.formats import read_document
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot
from tests.support.office_files import (
    archive_of,
    docx_of,
    odf_row,
    ods_of,
    opendocument_of,
    pptx_of,
    shape,
    slide_paragraph,
    with_parts,
    word_paragraph,
    xls_table,
    xlsx_of,
    xlsx_table,
)

ROWS = [["Tool", "Fee"], ["Planer", 22]]
TABLE = "| Tool | Fee |\n| --- | --- |\n| Planer | 22 |"
LINK = "[more](https://example.com/more)"


def read(content, **limits):
    return read_document(content, Limits(**limits))


def markdown_of(content, **limits):
    snapshot = Snapshot.from_document(read(content, **limits).html, url="https://example.com/")
    return inspect_page(snapshot, "main")["markdown"]


def ods_table(rows):
    return ods_of("".join(odf_row(*row) for row in rows))


def with_sheet(rows):
    sheet = f'<worksheet xmlns="urn:any"><sheetData>{rows}</sheetData></worksheet>'
    return with_parts(xlsx_table(ROWS), {"xl/worksheets/sheet1.xml": sheet})


class TestTexts:
    def test_word_keeps_headings_tables_and_links(self):
        rows = "".join(
            f"<w:tr>{''.join(f'<w:tc>{word_paragraph(cell)}</w:tc>' for cell in row)}</w:tr>"
            for row in ROWS
        )
        link = '<w:p><w:hyperlink r:id="r0"><w:r><w:t>more</w:t></w:r></w:hyperlink></w:p>'
        content = docx_of(f"{word_paragraph('Rules', 'Heading1')}<w:tbl>{rows}</w:tbl>{link}")

        assert markdown_of(content) == f"# Rules\n\n{TABLE}\n\n{LINK}"

    def test_a_style_in_the_outline_is_a_heading_whatever_its_name(self):
        styles = (
            '<w:style w:type="paragraph" w:styleId="a"><w:pPr><w:outlineLvl w:val="1"/></w:pPr>'
            '</w:style><w:style w:type="paragraph" w:styleId="b"><w:basedOn w:val="a"/></w:style>'
        )
        assert markdown_of(docx_of(word_paragraph("Regeln", "b"), styles=styles)) == "## Regeln"

    def test_opendocument_keeps_headings_lists_tables_links_and_footnotes(self):
        content = opendocument_of(
            "text",
            '<text:h text:outline-level="2">Rules</text:h>'
            '<text:list text:style-name="L"><text:list-item><text:p>Oil<text:s/>it<text:note>'
            "<text:note-citation>i</text:note-citation><text:note-body><text:p>Weekly</text:p>"
            "</text:note-body></text:note></text:p></text:list-item></text:list>"
            f"<table:table>{odf_row(*ROWS[0])}{odf_row(*ROWS[1])}</table:table>"
            '<text:p><text:a xlink:href="https://example.com/more">more</text:a>'
            "<office:annotation><text:p>A comment</text:p></office:annotation></text:p>",
            styles='<text:list-style style:name="L"><text:list-level-style-number text:level="1"/>'
            "</text:list-style>",
        )
        markdown = markdown_of(content)

        assert markdown.startswith("## Rules\n\n1. Oil it")
        assert markdown.endswith(f"{TABLE}\n\n{LINK}\n\n1. Weekly")


class TestSlides:
    def test_each_slide_is_a_section_in_the_order_shown(self):
        points = slide_paragraph("Saws") + slide_paragraph("Rip", 1) + slide_paragraph("Planes")
        first = shape(points, "body") + shape(slide_paragraph("Tools"), "title")
        second = shape(slide_paragraph("Thanks")) + shape(slide_paragraph("2"), "sldNum")

        assert markdown_of(pptx_of(first, second)) == (
            "# Tools\n\n- Saws\n  - Rip\n- Planes\n\n# Slide 2\n\nThanks"
        )

    def test_opendocument_slides_have_titles_and_notes(self):
        def frame(role, text):
            box = f"<drawing:text-box><text:p>{text}</text:p></drawing:text-box>"
            return f'<drawing:frame presentation:class="{role}">{box}</drawing:frame>'

        notes = f"<presentation:notes>{frame('notes', 'Smile')}</presentation:notes>"
        frames = frame("outline", "Saws") + frame("title", "Tools")
        page = f"<drawing:page>{frames}{notes}</drawing:page>"

        assert markdown_of(opendocument_of("presentation", page)) == (
            "# Tools\n\nSaws\n\n## Notes\n\nSmile"
        )


class TestSheets:
    @pytest.mark.parametrize("make", [xlsx_table, xls_table, ods_table])
    def test_a_title_and_empty_rows_and_columns_leave_the_table_as_it_is(self, make):
        rows = [["", "Our fees"], [], ["", "Tool", "", "Fee"], [""], ["", "Planer", "", 22]]

        assert markdown_of(make(rows)) == f"# Fees\n\nOur fees\n\n{TABLE}"

    @pytest.mark.parametrize("make", [xlsx_table, xls_table])
    @pytest.mark.parametrize(
        ("value", "code", "text"),
        [
            (0.1 + 0.2, "General", "0.3"),
            (1234.5, '"£"#,##0.00', "£1,234.50"),
            (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
            (0.075, "0.0%", "7.5%"),
            (501, "00000", "00501"),
            (45_352, "d mmm yyyy", "1 Mar 2024"),
            (45_352, "DD.MM.YYYY", "01.03.2024"),
            (0.5, "hh.mm.ss.00", "12.00.00.00"),
            (1.5, "[h]:mm", "36:00"),
            (-1, "d mmm yyyy", "-1"),
            (1e300, "d mmm yyyy", "1e+300"),
            (4006381333931, "General", "4006381333931"),
            (True, "General", "TRUE"),
        ],
    )
    def test_a_value_is_as_the_sheet_shows_it(self, make, value, code, text):
        assert f"<td>{text}</td>" in read(make([["A", "B"], ["x", value]], code)).html

    @pytest.mark.parametrize(("is_1904", "day"), [(False, "2024-03-01"), (True, "2028-03-02")])
    def test_a_date_in_the_manner_of_the_reader_is_iso(self, is_1904, day):
        def fill(book):
            book.add_worksheet().write(0, 0, 45_352, book.add_format({"num_format": 14}))

        assert day in read(xlsx_of(fill, date_1904=is_1904)).html

    def test_links_and_merged_cells_are_kept(self):
        def fill(book):
            sheet = book.add_worksheet("Fees")
            sheet.merge_range("A1:A2", "Saws", None)
            sheet.write_url("B1", "https://example.com/more", string="more")
            sheet.write_formula("B2", '=HYPERLINK("https://example.com/more","more")', None, "more")

        assert markdown_of(xlsx_of(fill)).count(f"| Saws | {LINK} |") == 2

    def test_what_is_hidden_is_left_out_with_a_warning(self):
        def fill(book):
            sheet, hidden = book.add_worksheet(), book.add_worksheet()
            sheet.write_row(0, 0, ["Shown", "Cost"])
            sheet.write(1, 0, "Cost")
            sheet.set_column(1, 1, options={"hidden": True})
            sheet.set_row(1, options={"hidden": True})
            hidden.write(0, 0, "Cost")
            hidden.hide()

        document = read(xlsx_of(fill))
        assert ("Cost" in document.html, len(document.warnings)) == (False, 2)

    def test_a_formula_that_was_never_worked_out_is_reported(self):
        document = read(with_sheet("<row><c><v>1</v></c><c><f>A1*2</f><v/></c></row>"))

        assert document.truncated
        assert "no saved value" in document.warnings[0]

    @pytest.mark.parametrize("make", [xlsx_table, xls_table])
    def test_markup_in_a_cell_stays_text(self, make):
        assert "<img" not in read(make([["<img src=x>", "b"]])).html

    def test_empty_rows_cost_nothing(self):
        empty = (
            '<table:table-row table:number-rows-repeated="1048000">'
            '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
        )
        ods = ods_of(odf_row(*ROWS[0]) + empty + odf_row(*ROWS[1]))

        def fill(book):
            sheet = book.add_worksheet("Fees")
            sheet.write_row(0, 0, ROWS[0])
            sheet.write_row(50_000, 0, ROWS[1])

        assert markdown_of(ods) == markdown_of(xlsx_of(fill)) == f"# Fees\n\n{TABLE}"


class TestLimits:
    @pytest.mark.parametrize("make", [xlsx_table, xls_table, ods_table])
    @pytest.mark.parametrize("limit", [{"nodes": 50}, {"characters": 300}])
    def test_a_long_sheet_is_cut_between_rows(self, make, limit):
        content = make(ROWS + ROWS[1:] * 100)

        assert read(content, **limit).truncated
        assert markdown_of(content, **limit).endswith("| Planer | 22 |")

    def test_a_cell_that_is_repeated_without_end_is_cut(self):
        row = odf_row("a", "b").replace("row>", 'row table:number-rows-repeated="999999999">', 1)

        assert read(ods_of(row), nodes=100).truncated

    def test_slides_past_the_limit_are_reported(self):
        document = read(pptx_of(*[shape(slide_paragraph("Hello"))] * 3), pages=2)

        assert (document.html.count("Hello"), document.truncated) == (2, True)
        assert "2 sheets or slides" in document.warnings[0]


XLS = xls_table(ROWS)
BOOK = "Workbook".encode("utf-16-le")
OLDER = XLS.replace(BOOK, "Document".encode("utf-16-le"))
ENTITY = '<!DOCTYPE d [<!ENTITY e SYSTEM "secret.txt">]>'
REFUSED = {
    "zip bomb": docx_of(" " * 3_000_000),
    "XML entities": docx_of(word_paragraph("&e;"), prolog=ENTITY),
    "damaged .BadZipFile": xlsx_table(ROWS)[:900],
    "damaged .XMLSyntaxError": with_sheet("<row>"),
    "damaged": XLS[:700],
    "encrypted": OLDER + "EncryptedPackage".encode("utf-16-le"),
    "needs a password": with_parts(
        ods_table(ROWS), {"META-INF/manifest.xml": "<m><f><encryption-data/></f></m>"}
    ),
    "old office format": OLDER,
    "an archive": archive_of({"word/notes.txt": "Hello"}),
    "no text": docx_of("<w:p/>"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(cause):
    with pytest.raises(UnsupportedContent, match=cause):
        read(REFUSED[cause])
