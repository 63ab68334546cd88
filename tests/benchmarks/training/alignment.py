"""Turn a page's wanted text into a label for each of its lines."""

from collections import defaultdict
from itertools import accumulate, pairwise

from tests.benchmarks.pages import words

RUN_LENGTHS = (24, 10, 4)
NEARBY_LINES = 3


def wanted_shares(lines, wanted_text):
    """Return, for each line, the share of its words that the wanted text has.

    Each wanted word is matched once, and long runs go first. So a heading is matched where its
    section is, and not in the table of contents.
    """
    by_line = [words(line) for line in lines]
    page = [word for line in by_line for word in line]
    wanted = words(wanted_text)
    for length in RUN_LENGTHS:
        _match_runs(page, wanted, length)
    spans = pairwise([0, *accumulate(map(len, by_line))])
    shares = [page[start:end].count(None) / (end - start or 1) for start, end in spans]
    _match_short_lines(by_line, shares, wanted)
    return shares


def _match_runs(page, wanted, length):
    """Replace with ``None`` each run of at least this length that both lists have."""
    starts = _index(wanted, length)
    for n in range(len(page) - length + 1):
        run = page[n : n + length]
        for start in starts.get(tuple(run), ()):
            if wanted[start : start + length] == run:
                here, there = n, start
                while here < len(page) and page[here] and [page[here]] == wanted[there : there + 1]:
                    page[here] = wanted[there] = None
                    here, there = here + 1, there + 1
                break


def _match_short_lines(by_line, shares, wanted):
    """Match whole lines that are too short to be a run, if they are near a matched line."""
    starts = {length: _index(wanted, length) for length in range(1, RUN_LENGTHS[-1])}
    order = range(len(by_line))
    for n in (*order, *reversed(order)):
        line, near = by_line[n], shares[max(n - NEARBY_LINES, 0) : n + NEARBY_LINES + 1]
        if shares[n] or len(line) not in starts or max(near) < 0.5:
            continue
        for start in starts[len(line)].get(tuple(line), ()):
            if wanted[start : start + len(line)] == line:
                wanted[start : start + len(line)] = [None] * len(line)
                shares[n] = 1.0
                break


def _index(wanted, length):
    starts = defaultdict(list)
    for n in range(len(wanted) - length + 1):
        if None not in (run := tuple(wanted[n : n + length])):
            starts[run].append(n)
    return starts
