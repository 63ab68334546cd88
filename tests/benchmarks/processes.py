"""What a process and all of its descendants use."""

import contextlib
import re
import threading
from collections import Counter

import psutil

# By a word of the command line. Renderers are forked from a zygote, which also collects them.
PARTS = {"Renderers": "--type=(renderer|zygote)", "Other Chromium": "chrom", "Driver": "run-driver"}
REST = "Python and servers"


def _over_tree(pid, measure):
    root = psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            yield measure(process)


def cpu_by_part(pid):
    """In seconds. Ended children count with the parents that collected them."""

    def measure(process):
        command = " ".join(process.cmdline())
        part = next((part for part, word in PARTS.items() if re.search(word, command)), REST)
        return Counter({part: sum(process.cpu_times()[:4])})

    return sum(_over_tree(pid, measure), Counter())


def cpu_seconds(pid):
    return cpu_by_part(pid).total()


def megabytes(pid):
    """Proportional set size, which counts a shared page once in all."""
    return sum(_over_tree(pid, lambda process: process.memory_full_info().pss)) / 2**20


@contextlib.contextmanager
def memory_samples(pid, every=0.2):
    samples, done = [], threading.Event()

    def sample():
        while not done.wait(every):
            samples.append(megabytes(pid))

    (thread := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
