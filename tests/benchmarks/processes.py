"""What a process and all of its descendants use."""

import contextlib
import threading

import psutil


def _sum_over_tree(pid, measure):
    total, root = 0, psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += measure(process)
    return total


def cpu_seconds(pid):
    """Ended children count through the parents that collected them."""
    return _sum_over_tree(pid, lambda process: sum(process.cpu_times()[:4]))


def megabytes(pid):
    """Proportional set size, which counts a shared page once in all."""
    return _sum_over_tree(pid, lambda process: process.memory_full_info().pss) / 2**20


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
