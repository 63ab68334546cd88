"""What a supervisor and its worker processes know of one another."""

import mmap
import os
import time


class Team:
    """A few bytes that forked processes share. They need no lock, so any process may be killed.

    The supervisor passes on its count of signals here, and sends none. A signal that reaches the
    whole process group, as Ctrl-C does, therefore counts once.

    Args:
        size: How many workers there are.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.number = 0
        """This process's place in the team. Unlike the rest, it is not shared."""
        self._supervisor = os.getpid()
        self._stop_requests = mmap.mmap(-1, 1)
        self._ready = mmap.mmap(-1, size)
        self._found_no_work_at = memoryview(mmap.mmap(-1, 8 * size)).cast("d")

    @property
    def stop_requests(self) -> int:
        """How often the workers were asked to stop. The supervisor's death counts as once."""
        is_orphan = self._supervisor not in (os.getpid(), os.getppid())
        return max(self._stop_requests[0], is_orphan)

    def ask_to_stop(self, times: int) -> None:
        self._stop_requests[0] = min(times, 2)

    def report_ready(self) -> None:
        self._ready[self.number] = True

    def report_no_work(self) -> None:
        self._found_no_work_at[self.number] = time.monotonic()

    def has_another_found_no_work(self, *, within: float) -> bool:
        """Return whether this worker can skip a look for work, since another has just had one."""
        since, looks = time.monotonic() - within, enumerate(self._found_no_work_at)
        return any(at > since for number, at in looks if number != self.number)

    def has_been_ready(self, number: int) -> bool:
        return bool(self._ready[number])
