"""Office files, made in code."""

import io
import zipfile

import xlsxwriter
import xlwt

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_OOXML = f'xmlns:r="{_RELATIONS}" ' + " ".join(
    f'xmlns:{prefix}="http://schemas.openxmlformats.org/{name}ml/2006/main"'
    for prefix, name in {"w": "wordprocessing", "p": "presentation", "a": "drawing"}.items()
)
_ODF = 'xmlns:xlink="http://www.w3.org/1999/xlink" ' + " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "drawing", "presentation", "style")
)


def archive_of(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return file.getvalue()


def with_parts(content, parts):
    """The same archive, with some parts added or replaced."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive_of({name: archive.read(name) for name in archive.namelist()} | parts)


def _relations(*relations):
    """A listing of (kind, target) pairs, whose ids are r0, r1 and so on."""
    listed = "".join(
        f'<Relationship Id="r{index}" Type="{_RELATIONS}/{kind}" Target="{target}"'
        + ' TargetMode="External"' * ("://" in target)
        + "/>"
        for index, (kind, target) in enumerate(relations)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{listed}</Relationships>'


def word_paragraph(text, style=None):
    styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{styled}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx_of(body, *, styles="", numbering="", url="https://example.com/more", prolog=""):
    """A Word document, in which the relation r0 leads to the URL."""
    document = f"<w:document {_OOXML}><w:body>{body}</w:body></w:document>"
    return archive_of(
        {
            "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types"/>',
            "_rels/.rels": _relations(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": _relations(
                ("hyperlink", url), ("styles", "styles.xml"), ("numbering", "numbering.xml")
            ),
            "word/styles.xml": f"<w:styles {_OOXML}>{styles}</w:styles>",
            "word/numbering.xml": f"<w:numbering {_OOXML}>{numbering}</w:numbering>",
            "word/document.xml": prolog + document,
        }
    )


def shape(paragraphs, role=None):
    placeholder = f'<p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>' if role else ""
    return f"<p:sp>{placeholder}<p:txBody>{paragraphs}</p:txBody></p:sp>"


def slide_paragraph(text, level=0):
    return f'<a:p><a:pPr lvl="{level}"/><a:r><a:t>{text}</a:t></a:r></a:p>'


def pptx_of(*slides):
    """A presentation, whose parts are named in the reverse of the slides' order."""
    names = [f"slides/slide{len(slides) - index}.xml" for index in range(len(slides))]
    ids = "".join(f'<p:sldId id="{256 + each}" r:id="r{each}"/>' for each in range(len(slides)))
    slide = f"<p:sld {_OOXML}><p:cSld><p:spTree>{{}}</p:spTree></p:cSld></p:sld>"
    listing = f"<p:presentation {_OOXML}><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>"
    return archive_of(
        {
            "_rels/.rels": _relations(("officeDocument", "ppt/presentation.xml")),
            "ppt/presentation.xml": listing,
            "ppt/_rels/presentation.xml.rels": _relations(*(("slide", name) for name in names)),
            **{f"ppt/{name}": slide.format(each) for name, each in zip(names, slides, strict=True)},
        }
    )


def xlsx_of(fill, **options):
    """A workbook, which ``fill`` is given as XlsxWriter's."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, **options}) as book:
        fill(book)
    return file.getvalue()


def xlsx_table(rows, code="General"):
    def fill(book):
        sheet, style = book.add_worksheet("Fees"), book.add_format({"num_format": code})
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row, style)

    return xlsx_of(fill)


def xls_table(rows, code="General"):
    book, style = xlwt.Workbook(), xlwt.easyxf(num_format_str=code)
    sheet = book.add_sheet("Fees")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value, style)
    book.save(file := io.BytesIO())
    return file.getvalue()


def opendocument_of(kind, body, *, styles=""):
    """A file of the kind "text", "spreadsheet" or "presentation"."""
    content = (
        f"<office:document-content {_ODF}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return archive_of({"mimetype": mimetype, "content.xml": content})


def odf_row(*texts):
    cells = (f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
    return f"<table:table-row>{''.join(cells)}</table:table-row>"


def ods_of(rows):
    return opendocument_of("spreadsheet", f'<table:table table:name="Fees">{rows}</table:table>')
