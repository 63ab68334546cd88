"""Train the classifier of main content: ``python -m tests.benchmarks.training DATA``.

It needs ``pip install lightgbm``, and the manuals that ``tests.benchmarks.manuals`` names.
"""

import argparse
import json
from pathlib import Path

from django_browser_ops.reading import article
from django_browser_ops.reading.article.choice import choose
from tests.benchmarks import articles, pages
from tests.benchmarks.training import examples
from tests.benchmarks.training.fitting import fit_classifier

WEIGHTS = Path(article.__file__).with_name("weights.json")
CREDIT = (
    "Trained on a part of WCXB by Murrough Foley (CC BY 4.0, "
    "https://github.com/Murrough-Foley/web-content-extraction-benchmark), a part of Zyte's article "
    "extraction benchmark (MIT, https://github.com/scrapinghub/article-extraction-benchmark), and "
    "manuals from Debian's packages. It holds none of their text."
)


def report(learned, verdicts):
    """Print the scores that pages get from forests that never saw their site."""
    by_kind, by_article = [], []
    for example, (kinds, chances) in zip(learned, verdicts, strict=True):
        kept = choose(example.page, kinds, chances.copy).kept
        text = " ".join(block.line for block in example.page.lines if block in kept)
        if example.source == "pages":
            by_kind.append((example.kind, pages.score_page(text, example.wanted)))
        elif example.source == "articles":
            by_article.append(articles.score_page(text, example.wanted))
    print("Cross-validated, of those that have text,", pages.summary(by_kind))
    print("Cross-validated articles,", articles.summary(by_article))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the folders pages and articles")
    parser.add_argument("--manuals", type=Path, default=Path("/usr/share"))
    options = parser.parse_args()
    learned = [each for each in examples.load(options.data, options.manuals) if each.page.lines]
    weights, verdicts = fit_classifier(learned)
    parts = (
        f'"{name}":{json.dumps(part, separators=(",", ":"))}'
        for name, part in {"credit": CREDIT, **weights}.items()
    )
    WEIGHTS.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")
    report(learned, verdicts)


if __name__ == "__main__":
    main()
