"""trafilatura's side of ``tests.benchmarks.reading``, which runs in an environment of its own.

Each line of standard input is a JSON list of pages, and is answered with one line of JSON.
"""

import json
import sys
import time


def timed(read, pages):
    """Return the CPU seconds that reading the pages took, and the answers."""
    started = time.process_time()
    answers = list(map(read, pages))
    return time.process_time() - started, answers


def main():
    import trafilatura

    def read(html):
        return trafilatura.extract(html, output_format="markdown") or ""

    for line in sys.stdin:
        print(json.dumps(timed(read, json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
