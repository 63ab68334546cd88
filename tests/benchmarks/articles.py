"""Score ``content="main"`` on labelled articles: ``python -m tests.benchmarks.articles FOLDER``."""

import argparse
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

from tests.benchmarks import datasets
from tests.benchmarks.deployment import deployment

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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ground-truth.json and html/KEY.html.gz")
    pages, truth = datasets.load(parser.parse_args().folder)
    with deployment():
        results = datasets.run_each(pages, kind="inspect", content="main")
    scores = [
        score_page((results[key].data or {}).get("markdown", ""), truth[key]["articleBody"])
        for key in sorted(truth)
    ]
    print("All,", summary(scores))
    print("Even places by key,", summary(scores[::2]))
    print("Odd places by key,", summary(scores[1::2]))
    print("Statuses:", dict(Counter(str(result.status) for result in results.values())))


if __name__ == "__main__":
    main()
