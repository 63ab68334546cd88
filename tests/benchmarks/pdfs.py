"""Score PDFs against their HTML editions: ``python -m tests.benchmarks.pdfs /usr/share``.

The manuals are Debian's packages. Texts are compared by their letters and digits alone.
"""

import argparse
import gzip
import re
import time
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import lxml.html
import pypdfium2
from liteparse import LiteParse
from markdown_it import MarkdownIt

from django_browser_ops.reading.documents import pdf
from django_browser_ops.reading.documents.document import Limits
from django_browser_ops.reading.markdown import render_markdown
from django_browser_ops.reading.snapshot import Snapshot

KEPT_PAIRS = 0.8
"""A paragraph is kept if the text has this share of its pairs of neighbouring words."""
MIN_WORDS = 10

_NUMBERING = re.compile(r"^\s*(?:(?:Chapter|Appendix)\s+\w+\.?|(?:\d+|[A-Z])(?:\.\d+)*\.?)\s")
_FURNITURE = (
    ".navheader, .navfooter, .toc, .list-of-tables, .toctree-wrapper, .sphinxsidebar, .related, "
    ".footer, .headerlink, .footnote-reference, a.footnote, script, style"
)


@dataclass(frozen=True)
class Manual:
    """A package with a PDF, and the same text as HTML pages."""

    package: str
    pdf: str
    pages: str
    is_set_aside: bool = False

    def content(self, folder):
        if not (path := folder / self.pdf).exists():
            raise SystemExit(f"{folder} has no {self.pdf}. Install {self.package}.")
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    def edition(self, folder):
        """Return the HTML pages, without their navigation."""
        # The last is the whole manual again, on one page.
        others = ("genindex", "search", self.package)
        paths = [path for path in sorted(folder.glob(self.pages)) if path.stem not in others]
        pages = [lxml.html.fromstring(path.read_bytes()) for path in paths]
        for page in pages:
            for element in page.cssselect(_FURNITURE):
                element.drop_tree()
        return pages


MANUALS = [
    Manual(
        "debian-reference-en",
        "debian-reference/debian-reference.en.pdf",
        "debian-reference/*.en.html",
    ),
    Manual(
        "developers-reference",
        "developers-reference/developers-reference.pdf",
        "developers-reference/*.html",
    ),
    Manual("maint-guide", "doc/maint-guide/maint-guide.en.pdf", "doc/maint-guide/html/*.en.html"),
    Manual("debian-faq", "doc/debian/FAQ/debian-faq.en.pdf.gz", "doc/debian/FAQ/*.en.html"),
    Manual(
        "debian-policy",
        "doc/debian-policy/policy.pdf.gz",
        "doc/debian-policy/policy.html/*.html",
        is_set_aside=True,
    ),
]


def markdown_of(content):
    document = pdf.read(content, Limits())
    return render_markdown(Snapshot.from_document(document.html, url="https://example.com/a.pdf"))


def library_markdown_of(content):
    parser = LiteParse(ocr_enabled=False, quiet=True, output_format="markdown")
    return parser.parse(content).text


def words(text):
    return re.findall(r"[^\W_]+", text.casefold())


def headings(pages):
    found = (each.text_content() for page in pages for each in page.cssselect("h1,h2,h3,h4,h5,h6"))
    return Counter("".join(words(_NUMBERING.sub("", text))) for text in found)


def rows(pages):
    """Count the rows of data. DocBook also lays its notes out as tables, with a picture."""
    tables = (e for page in pages for e in page.iter("table") if e.find(".//img") is None)
    found = (row.findall("td") + row.findall("th") for table in tables for row in table.iter("tr"))
    return Counter(
        tuple("".join(words(cell.text_content())) for cell in cells)
        for cells in found
        if len(cells) > 1
    )


def lost_paragraphs(edition, text):
    """Return the paragraphs that a text has not kept, and how many there are in all."""
    pairs = set(pairwise(words(text)))
    found = (words(each.text_content()) for page in edition for each in page.iter("p"))
    wanted = [each for each in found if len(each) >= MIN_WORDS]
    lost = [
        each
        for each in wanted
        if sum(pair in pairs for pair in pairwise(each)) < KEPT_PAIRS * (len(each) - 1)
    ]
    return lost, len(wanted)


def scores(edition, markdown):
    html = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    read = [lxml.html.fromstring(f"<div>{html}</div>")]
    wanted, found, wanted_rows = headings(edition), headings(read), rows(edition)
    f1 = 2 * (wanted & found).total() / (wanted.total() + found.total())
    return (
        f"headings F1 {f1:.3f} ({wanted.total()}), "
        f"rows {(wanted_rows & rows(read)).total()} of {wanted_rows.total()}, "
        f"{kept(edition, read[0].text_content())}"
    )


def kept(edition, text):
    lost, total = lost_paragraphs(edition, text)
    return f"paragraphs {1 - len(lost) / total:.1%} ({total})"


def timed(read, content, repeats):
    """Return the markdown, and the least CPU time that it took."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        markdown = read(content)
        times.append(time.process_time() - start)
    return markdown, min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the packages are, as /usr/share")
    parser.add_argument("--set-aside", action="store_true", help="score only the manual set aside")
    parser.add_argument("--repeats", type=int, default=3, help="how often each reading is timed")
    options = parser.parse_args()
    for manual in MANUALS:
        if options.set_aside and not manual.is_set_aside:
            continue
        content, edition = manual.content(options.folder), manual.edition(options.folder)
        with pypdfium2.PdfDocument(content) as document:
            texts = [page.get_textpage().get_text_bounded() for page in document]
        group = "set aside" if manual.is_set_aside else "developed on"
        print(f"{manual.package} ({group}), {len(texts)} pages:")
        for name, read in (("this package", markdown_of), ("liteparse", library_markdown_of)):
            markdown, seconds = timed(read, content, options.repeats)
            print(f"  {name}: {scores(edition, markdown)}, {seconds:.2f} s")
        plain = "\n".join(texts).replace("\x02", "")
        print(f"  PDFium's plain text: {kept(edition, plain)}")


if __name__ == "__main__":
    main()
