"""Score extraction on captured product pages: ``python -m tests.benchmarks.products FOLDER``."""

import argparse
import re
from decimal import Decimal
from pathlib import Path

from tests.benchmarks import datasets
from tests.benchmarks.deployment import deployment

SCHEMA = {"type": "object", "properties": {"price": {"type": "number"}, "sku": {"type": "string"}}}
# Whether metadata is stripped, the property, and the F1 that it must reach.
TARGETS = {(False, "price"): 0.90, (False, "sku"): 0.80, (True, "price"): 0.75, (True, "sku"): 0}

_METADATA = re.compile(
    rb"""<script[^>]*ld\+json.*?</script\s*>|<meta\b(?:"[^"]*"|'[^']*'|[^>])*>"""
    rb"""|\s(?:item(?:prop|type|id)|property|typeof)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)"""
    rb"""|\sitemscope(?:="[^"]*")?""",
    re.IGNORECASE | re.DOTALL,
)


def stripped(html):
    return _METADATA.sub(b"", html)


def is_right(name, value, accepted):
    if name == "price":
        return Decimal(str(value)) in map(Decimal, accepted)
    return value in accepted


def score(name, found, truth):
    """Return precision over the values given, and recall over the pages that have an answer."""
    given = {key: data[name] for key, data in found.items() if name in data}
    right = sum(is_right(name, value, truth[key].get(name, ())) for key, value in given.items())
    wanted = sum(bool(answers.get(name)) for answers in truth.values())
    return right / max(len(given), 1), right / max(wanted, 1)


def measure(pages, truth, *, strip):
    """Print the scores of one pass, and return whether they meet their targets."""
    served = {key: stripped(html) if strip else html for key, html in pages.items()}
    results = datasets.run_each(served, kind="extract", schema=SCHEMA)
    found = {key: result.data or {} for key, result in results.items()}
    errors = sum(result.error is not None for result in results.values())
    print(f"{len(pages)} pages, {'stripped' if strip else 'as captured'}, {errors} errors")
    met = []
    for name in SCHEMA["properties"]:
        precision, recall = score(name, found, truth)
        f1 = datasets.f1(precision, recall)
        print(f"  {name:5}  F1 {f1:.3f}  precision {precision:.3f}  recall {recall:.3f}")
        met.append(f1 >= TARGETS[strip, name])
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ground-truth.json and html/KEY.html.gz")
    pages, truth = datasets.load(parser.parse_args().folder)
    with deployment():
        met = [measure(pages, truth, strip=strip) for strip in (False, True)]
    return 0 if all(met) else "A target was missed."


if __name__ == "__main__":
    raise SystemExit(main())
