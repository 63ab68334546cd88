"""The program that a reader process runs. It makes the calls that arrive on its standard input."""

import contextlib
import os
import pickle
import resource
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from queue import SimpleQueue

from django_browser_ops.errors import BrowserOpsError, BudgetExhausted
from django_browser_ops.reading.snapshot.pickling import dumps

MAX_MEMORY_BYTES = 2 * 2**30
NICENESS = 5
"""Other processes get three times its share of a core. With less, a busy machine starves it."""


def main() -> None:
    os.nice(NICENESS)
    # A service manager may send this to every process, while the worker still needs its readers.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with contextlib.suppress(ValueError):  # The process may have a lower limit already.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A parser may crash on any file.
    pipe = Connection(sys.stdin.fileno())
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    with contextlib.suppress(BrokenPipeError):
        while True:
            pipe.send_bytes(_answer(requests.get()))


def _listen(pipe: Connection, requests: SimpleQueue[bytes]) -> None:
    """Pass requests on, and exit as soon as the caller is gone, even in the middle of a call."""
    try:
        while True:
            requests.put(pipe.recv_bytes())
    finally:
        os._exit(0)


def _answer(request: bytes) -> bytes:
    failure: Exception
    try:
        return dumps((pickle.loads(request)(), None))
    except BrowserOpsError as error:
        failure = error.with_traceback(None)
    except MemoryError:
        failure = BudgetExhausted(
            f"Reading the page or file took over {MAX_MEMORY_BYTES:,} bytes of memory."
        )
    except Exception as error:
        # Not every exception can be pickled, and no traceback can.
        failure = RuntimeError(f"{type(error).__name__}: {error}")
        failure.add_note(traceback.format_exc())
    return dumps((None, failure))


if __name__ == "__main__":
    main()
