"""Count what main content keeps of manuals: ``python -m tests.benchmarks.manuals /usr/share``.

The manuals are Debian's packages. A selector says where each generator puts a page's content.
"""

import random
from collections import Counter
from dataclasses import dataclass

from tests.benchmarks import labelled_pages
from tests.benchmarks.pages import plain_text, words

PAGES_OF_EACH = 150
COUNTED = {"code blocks": "pre", "paragraphs": "p", "contents entries": "li > a, dt > span > a"}


@dataclass(frozen=True)
class Manual:
    """A package of HTML pages, with selectors for their content and for what is not part of it."""

    package: str
    generator: str
    files: str
    content: str
    furniture: str = "nav"
    is_set_aside: bool = False

    def paths(self, folder):
        paths = sorted(folder.glob(self.files))
        if not paths:
            raise SystemExit(f"{folder} has no {self.files}. Install {self.package}.")
        return [path for path in paths if path.is_file() and "_modules" not in path.parts]

    def content_of(self, snapshot):
        """Return the visible elements of a page's content."""
        furniture = set(snapshot.select(self.furniture))
        return {
            element
            for root in snapshot.select(self.content)
            for element in (root, *snapshot.elements(root, furniture))
        }


MANUALS = [
    Manual(
        "python-django-doc",
        "Sphinx",
        "doc/python-django-doc/html/**/*.html",
        "#yui-main",
        is_set_aside=True,
    ),
    Manual(
        "postgresql-doc-15",
        "DocBook",
        "doc/postgresql-doc-15/html/*.html",
        "body",
        ".navheader, .navfooter",
        is_set_aside=True,
    ),
    Manual(
        "python-markdown-doc",
        "MkDocs",
        "doc/python-markdown-doc/**/*.html",
        ".body",
        is_set_aside=True,
    ),
    Manual("python-flask-doc", "Sphinx", "doc/python-flask-doc/html/**/*.html", ".body"),
    Manual(
        "python-sqlalchemy-doc", "Sphinx", "doc/python-sqlalchemy-doc/html/**/*.html", "#docs-body"
    ),
    Manual("mkdocs-doc", "MkDocs", "doc/mkdocs*/html/**/*.html", "[role=main]"),
    Manual("git-doc", "AsciiDoc", "doc/git-doc/**/*.html", "#header, #content"),
    Manual(
        "cargo-doc",
        "rustdoc",
        "doc/cargo/doc/**/*.html",
        "#main-content",
        ".out-of-band, .rightside, .srclink, button",
    ),
    Manual(
        "debian-reference-en",
        "DocBook",
        "debian-reference/*.en.html",
        "body",
        ".navheader, .navfooter",
    ),
    Manual(
        "apache2-doc",
        "XSLT",
        "doc/apache2-doc/manual/en/**/*.html",
        "#page-content",
        "#quickview, .toplang, .top",
    ),
]


def count(manual, html, markdown):
    """Return how many of each counted thing the page has, and how many the markdown kept."""
    snapshot = labelled_pages.snapshot_of(html)
    content, kept = manual.content_of(snapshot), _letters(plain_text(markdown))
    counts = Counter()
    for name, selector in COUNTED.items():
        for element in content.intersection(snapshot.select(selector)):
            if text := _letters(snapshot.text(element)):
                counts[name] += 1
                counts[name, "kept"] += text in kept
    return counts


def _letters(text):
    return "".join(words(text)).replace("_", "")


def main():
    options = labelled_pages.parse_options(__doc__, help="where the packages are, as /usr/share")
    chosen = [manual for manual in MANUALS if manual.is_set_aside or not options.set_aside]
    pages = {}
    for manual in chosen:
        paths = manual.paths(options.folder)
        for n, path in enumerate(random.Random(1).sample(paths, min(len(paths), PAGES_OF_EACH))):
            pages[f"{manual.package}/{n}"] = path.read_bytes()
    found = labelled_pages.main_markdown(pages, options)
    for manual in chosen:
        keys = [key for key in pages if key.startswith(f"{manual.package}/")]
        counts = sum((count(manual, pages[key], found[key]) for key in keys), Counter())
        group = "set aside" if manual.is_set_aside else "trained on"
        print(f"{manual.package} ({manual.generator}, {group}), {len(keys)} pages:")
        for name in COUNTED:
            print(f"  {counts[name, 'kept']} of {counts[name]} {name}")


if __name__ == "__main__":
    main()
