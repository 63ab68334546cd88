"""Where operations' threads leave their writes, for the loop to commit together."""

import threading
from concurrent.futures import Future

from django_browser_ops.crawling import storing
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import DATABASE_TROUBLE, is_out_of_reach
from django_browser_ops.lifecycle.writes import Write


@borrowed_connections()
def commit_here(leads: Leads | None, write: Write) -> bool | None:
    """Commit one write in this thread, as a ``Lease.commit``."""
    return storing.commit({write: leads}).get(write)


class Inbox:
    """The writes that wait for the next commit. It is true while there are any."""

    def __init__(self) -> None:
        self._waiting: dict[Write, tuple[Leads | None, Future[bool]]] = {}
        self._lock = threading.Lock()
        self._has_news = threading.Event()
        self._is_closed = False

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def submit(self, leads: Leads | None, write: Write) -> bool:
        """Wait for the loop to commit a write, as a ``Lease.commit``."""
        verdict: Future[bool] = Future()
        with self._lock:
            if self._is_closed:
                return False
            self._waiting[write] = leads, verdict
        self.wake()
        return verdict.result()

    def wake(self) -> None:
        self._has_news.set()

    def wait(self, seconds: float) -> None:
        self._has_news.wait(seconds)

    def commit(self) -> list[Write]:
        """Commit what waits, and return what was made. What met a lock or an outage stays."""
        self._has_news.clear()
        self.refuse_lapsed()
        with self._lock:
            batch = {write: leads for write, (leads, _) in self._waiting.items()}
        return self._commit(batch) if batch else []

    def refuse_lapsed(self) -> None:
        for write in list(self._waiting):
            if write.switch.lease_lapsed:
                self._take(write).set_result(False)

    def close(self) -> None:
        """Refuse the writes that wait, and all later ones."""
        with self._lock:
            self._is_closed = True
        for write in list(self._waiting):
            self._take(write).set_result(False)

    def _commit(self, batch: storing.Batch) -> list[Write]:
        try:
            verdicts = storing.commit(batch)
        except Exception as error:
            if isinstance(error, DATABASE_TROUBLE) and is_out_of_reach(error):
                raise
            if len(batch) > 1:  # One write that cannot be made must not take the others with it.
                living = (write for write in batch if not write.switch.lease_lapsed)
                return [made for write in living for made in self._commit({write: batch[write]})]
            self._take(*batch).set_exception(error)
            return []
        for write, is_made in verdicts.items():
            if is_made:
                write.note_committed()
            self._take(write).set_result(is_made)
        return [write for write, is_made in verdicts.items() if is_made]

    def _take(self, write: Write) -> Future[bool]:
        with self._lock:
            return self._waiting.pop(write)[1]
