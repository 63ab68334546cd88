"""A worker in the test's own process."""

import contextlib
import threading

from django_browser_ops.worker.process import Worker
from tests.support.operations import elsewhere

FETCH = {"render": "never"}
QUICK = {**FETCH, "robots": False, "delay": 0}


@contextlib.contextmanager
def working(*held, concurrency=4):
    """Run a worker in this process. The held pages answer when the block ends."""
    worker = Worker(concurrency=concurrency)
    (thread := threading.Thread(target=elsewhere, args=[worker.run])).start()
    try:
        yield worker
    finally:
        worker.stop()
        for each in held:
            each.set()
        thread.join()
