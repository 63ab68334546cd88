"""Score extraction on captured product pages: ``python -m tests.benchmarks.products FOLDER``."""

import argparse
import json
import re
from decimal import Decimal
from pathlib import Path

from tests.benchmarks import datasets
from tests.benchmarks.deployment import deployment

TYPES = {"price": "number", "sku": "string", "in_stock": "boolean"}
SCHEMA = {"type": "object", "properties": {name: {"type": kind} for name, kind in TYPES.items()}}
# The F1 of a price or a SKU, and the recall of in_stock, on pages as they were captured.
SCORED = ("price", "sku", "in_stock")
# Model-labelled answers for the product pages of WCXB whose sites no rule was written on.
SET_ASIDE = Path(__file__).with_name("products_set_aside.json")

_METADATA = re.compile(
    rb"""<script[^>]*ld\+json.*?</script\s*>|<meta\b(?:"[^"]*"|'[^']*'|[^>])*>"""
    rb"""|\s(?:item(?:prop|type|id)|property|typeof)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)"""
    rb"""|\sitemscope(?:="[^"]*")?""",
    re.IGNORECASE | re.DOTALL,
)


def stripped(html):
    return _METADATA.sub(b"", html)


def accepted(name, answers):
    """Return the values that count as right for a page, which may be none."""
    if name == "in_stock":
        return [state == "InStock" for state in answers.get("availability") or ()]
    values = answers.get(name) or ()
    return list(map(Decimal, values) if name == "price" else values)


def score(name, found, truth):
    """Return precision over the values given, and recall over the pages that have an answer."""
    given = {key: data[name] for key, data in found.items() if name in data}
    right = sum(
        (Decimal(str(value)) if name == "price" else value) in accepted(name, truth[key])
        for key, value in given.items()
    )
    wanted = sum(bool(accepted(name, answers)) for answers in truth.values())
    return right / max(len(given), 1), right / max(wanted, 1)


def measure(pages, truth, *, strip):
    """Print the scores of one pass."""
    served = {key: stripped(pages[key]) if strip else pages[key] for key in truth}
    results = datasets.run_each(served, kind="extract", schema=SCHEMA)
    found = {key: result.data or {} for key, result in results.items()}
    errors = sum(result.error is not None for result in results.values())
    print(f"{len(served)} pages, {'stripped' if strip else 'as captured'}, {errors} errors")
    for name in SCORED:
        precision, recall = score(name, found, truth)
        f1 = datasets.f1(precision, recall)
        print(f"  {name:8}  F1 {f1:.3f}  precision {precision:.3f}  recall {recall:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ground-truth.json and html/KEY.html.gz")
    parser.add_argument(
        "--set-aside", action="store_true", help="the folder is WCXB's; score its set-aside shops"
    )
    flags = parser.parse_args()
    pages, truth = datasets.load(flags.folder)
    if flags.set_aside:
        truth = json.loads(SET_ASIDE.read_text(encoding="utf-8"))
    with deployment():
        for strip in (False, True):
            measure(pages, truth, strip=strip)


if __name__ == "__main__":
    main()
