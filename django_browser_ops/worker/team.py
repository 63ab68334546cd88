"""What a supervisor and its worker processes know of one another."""

import mmap
import os


class Team:
    """A few bytes that forked processes share. They need no lock, so any process may be killed.

    The supervisor passes on its count of signals here, and sends none. A signal that reaches the
    whole process group, as Ctrl-C does, therefore counts once.

    Args:
        size: How many workers there are.
    """

    def __init__(self, size: int) -> None:
        self.number = 0
        """This process's place in the team. Unlike the rest, it is not shared."""
        self._supervisor = os.getpid()
        self._stop_requests = mmap.mmap(-1, 1)
        self._ready = mmap.mmap(-1, size)

    @property
    def stop_requests(self) -> int:
        """How often the workers were asked to stop. The supervisor's death counts as once."""
        is_orphan = self._supervisor not in (os.getpid(), os.getppid())
        return max(self._stop_requests[0], is_orphan)

    def ask_to_stop(self, times: int) -> None:
        self._stop_requests[0] = min(times, 2)

    def report_ready(self) -> None:
        self._ready[self.number] = True

    def has_been_ready(self, number: int) -> bool:
        return bool(self._ready[number])
