"""The worker processes, and whatever they leave behind."""

import contextlib
import ctypes
import os
import signal
import subprocess
import tempfile
import time

import psutil

from tests.support.processes import Command

PR_SET_CHILD_SUBREAPER = 36
DRAIN_SECONDS = 30
STRAY_SECONDS = 15


class Worker(Command):
    thaws_at = None

    def __init__(self):
        super().__init__("runbrowserworker")

    def freeze(self, seconds):
        """Its Chromium runs on, as it does when a worker stalls."""
        self.send_signal(signal.SIGSTOP)
        self.thaws_at = time.monotonic() + seconds

    def thaw_if_due(self):
        if self.thaws_at and time.monotonic() > self.thaws_at:
            self.send_signal(signal.SIGCONT)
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

    def start(self, count=1):
        workers = [self.enter_context(Worker()) for _ in range(count)]
        self.started += workers
        self.running += [worker.until_it_prints("is ready") for worker in workers]

    def replace(self, worker):
        worker.kill()
        worker.wait()
        self.running.remove(worker)
        self.start()

    def tend(self):
        for worker in list(self.running):
            worker.thaw_if_due()
            if worker.poll() is not None:
                self.failed.append(worker)
                self.replace(worker)

    def stop(self):
        for worker in self.running:
            worker.send_signal(signal.SIGCONT)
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
