"""Count the pages that get a warning: ``python -m tests.benchmarks.warned_pages FOLDER...``."""

import argparse
from collections import Counter
from pathlib import Path

from tests.benchmarks import datasets
from tests.benchmarks.deployment import deployment


def doubts(result):
    """Return a result's warnings and its error."""
    return [*result.warnings, *([result.error] if result.error else [])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each as for the article benchmark")
    folders = parser.parse_args().folders
    with deployment():
        for folder in folders:
            pages, _ = datasets.load(folder)
            results = datasets.run_each(pages, kind="inspect")
            found = {key: doubts(result) for key, result in results.items() if doubts(result)}
            for key, each in sorted(found.items()):
                print(key, *(f"{doubt.code}: {doubt.message}" for doubt in each))
            codes = Counter(str(doubt.code) for each in found.values() for doubt in each)
            print(f"{folder.name}: {len(found)} of {len(pages)} pages", dict(codes), flush=True)


if __name__ == "__main__":
    main()
