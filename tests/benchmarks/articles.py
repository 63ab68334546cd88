"""Score ``content="main"`` on labelled articles: ``python -m tests.benchmarks.articles FOLDER``."""

import re
from collections import Counter
from statistics import fmean

from tests.benchmarks import datasets, labelled_pages

IMAGE = re.compile(r"!\[(?:\\.|[^\]\\])*\]\((?:\\.|[^)\\])*\)")
LINK_TARGET = re.compile(r"(?<!\\)\]\((?:\\.|[^)\\])*\)")


def runs_of_four(text):
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


def score_page(markdown, article):
    """Return precision and recall. A page that gave nothing scores zero in both."""
    found = runs_of_four(LINK_TARGET.sub("]", IMAGE.sub("", markdown)))
    wanted = runs_of_four(article)
    shared = (found & wanted).total()
    return shared / (found.total() or 1), shared / (wanted.total() or 1)


def summary(scores):
    precision, recall = map(fmean, zip(*scores, strict=True))
    f1 = datasets.f1(precision, recall)
    return f"{len(scores)} pages: F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}"


def main():
    options = labelled_pages.parse_options(__doc__, help="holds ground-truth.json and html/")
    for name, pages in labelled_pages.read_data_set(options).items():
        scores = [score_page(markdown, answer["articleBody"]) for markdown, answer in pages]
        print(f"{name}, {summary(scores)}")


if __name__ == "__main__":
    main()
