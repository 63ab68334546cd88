"""The worker processes, and whatever they leave behind."""

import contextlib
import ctypes
import os
import subprocess
import tempfile
import time

import psutil

from tests.support.processes import Command
from tests.support.waiting import until

PR_SET_CHILD_SUBREAPER = 36
DRAIN_SECONDS = 30
STRAY_SECONDS = 15


class Worker(Command):
    """One ``runbrowserworker``: a worker process, or a supervisor with several."""

    thaws_at = None

    def __init__(self, processes):
        super().__init__("runbrowserworker", f"--processes={processes}")
        self.processes = processes

    def until_ready(self):
        self.until_it_prints("is ready")
        until(lambda: self.output.count("is ready") >= self.processes, timeout=60)
        return self

    def pids(self):
        """The processes that run operations."""
        if self.processes == 1:
            return [self.pid]
        return [child.pid for child in psutil.Process(self.pid).children()]

    def freeze(self, pid, seconds):
        """Its Chromium runs on, as it does when a worker stalls."""
        self._frozen = psutil.Process(pid)
        self._frozen.suspend()
        self.thaws_at = time.monotonic() + seconds

    def thaw(self, *, only_if_due=False):
        if self.thaws_at and (time.monotonic() > self.thaws_at or not only_if_due):
            self._frozen.resume()
            self.thaws_at = None

    def chromium(self):
        """The browser's main process, if one is running."""
        # From below, since a wrapper script above the browser has the same arguments.
        for process in reversed(psutil.Process(self.pid).children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                command = " ".join(process.cmdline())
                if "--remote-debugging-pipe" in command and "--type=" not in command:
                    return process
        return None

    def __exit__(self, *exc_info):
        self.kill()
        self.wait()
        self._log.close()


class Fleet(contextlib.ExitStack):
    def __init__(self, servers):
        super().__init__()
        self.running = []
        self.started = []
        self.failed = []
        """Workers that ended unasked, or did not end well when asked."""
        self._servers = servers

    def __enter__(self):
        # Orphans become our children rather than init's, so that none can slip out of sight.
        if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
            raise OSError(ctypes.get_errno(), "This process cannot adopt orphans")
        # No later launch follows to remove the profiles of the workers that are killed last.
        os.environ["TMPDIR"] = self.enter_context(tempfile.TemporaryDirectory())
        self.callback(self._kill_leftovers)
        return self

    def start(self, sizes):
        """Start a ``runbrowserworker`` for each number of processes."""
        workers = [self.enter_context(Worker(size)) for size in sizes]
        self.started += workers
        self.running += [worker.until_ready() for worker in workers]

    def replace(self, worker):
        worker.kill()
        worker.wait()
        self.running.remove(worker)
        self.start([worker.processes])

    def tend(self):
        for worker in list(self.running):
            worker.thaw(only_if_due=True)
            if worker.poll() is not None:
                self.failed.append(worker)
                self.replace(worker)

    def stop(self):
        for worker in self.running:
            worker.thaw()
            worker.terminate()
        for worker in self.running:
            with contextlib.suppress(subprocess.TimeoutExpired):
                worker.wait(DRAIN_SECONDS)
            if worker.returncode != 0:
                self.failed.append(worker)
                worker.kill()
                worker.wait()

    def strays(self):
        """What the stopped workers left, and is still there after time to go by itself."""
        _, alive = psutil.wait_procs(self._leftovers(), STRAY_SECONDS)
        return alive

    def _leftovers(self):
        """Every descendant of this process, apart from the servers."""
        servers = {server.process.pid for server in self._servers}
        found = []
        for child in psutil.Process().children():
            if child.pid not in servers:
                with contextlib.suppress(psutil.NoSuchProcess):
                    found += [child, *child.children(recursive=True)]
        return found

    def _kill_leftovers(self):
        leftovers = self._leftovers()
        for process in leftovers:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(leftovers, STRAY_SECONDS)
