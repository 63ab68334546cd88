"""Score ``content="main"`` on seven kinds of page: ``python -m tests.benchmarks.pages FOLDER``."""

import re
from collections import Counter
from statistics import fmean

from lxml import html
from markdown_it import MarkdownIt

from tests.benchmarks import labelled_pages

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def plain_text(markdown):
    return html.fromstring(f"<div>{_MARKDOWN.render(markdown)}</div>").text_content()


def words(text):
    return re.findall(r"\w+", text.lower())


def score_page(text, main_content):
    """Return twice the shared words over the found plus the wanted ones."""
    found, wanted = Counter(words(text)), Counter(words(main_content))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def summary(scores):
    """Return the mean of ``(kind, score)`` pairs, overall and for each kind."""
    lines = [f"{len(scores)} pages: F1 {fmean(score for _, score in scores):.3f}"]
    for kind in sorted({kind for kind, _ in scores}):
        own = [score for each, score in scores if each == kind]
        lines.append(f"  {kind:14} {len(own):4} pages: F1 {fmean(own):.3f}")
    return "\n".join(lines)


def main():
    options = labelled_pages.parse_options(__doc__, help="holds ground-truth.json and html/")
    for name, pages in labelled_pages.read_data_set(options).items():
        scores = [
            (answer["kind"], score_page(plain_text(markdown), answer["main_content"]))
            for markdown, answer in pages
        ]
        print(f"{name}, {summary(scores)}")
        drawn = [score for (markdown, _), score in zip(pages, scores, strict=True) if markdown]
        print(f"{name}, without the pages that came out empty, {summary(drawn)}")


if __name__ == "__main__":
    main()
