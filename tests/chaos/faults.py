"""Each fault is one method, which returns a note on what it did."""

import contextlib
import os
import signal
import time

import psutil
from django.db import connection

from django_browser_ops.models import Operation
from django_browser_ops.models.states import LEASED
from tests.chaos.schedule import LEASE_SECONDS

BUSY_WAIT_SECONDS = 5


class Faults:
    def __init__(self, fleet, postgresql, redis, wait):
        self._fleet = fleet
        self._postgresql = postgresql
        self._redis = redis
        self._wait = wait

    def inject(self, fault):
        """Wait a little for work in flight, since a fault that hits nothing proves nothing."""
        deadline = time.monotonic() + BUSY_WAIT_SECONDS
        self._wait(
            lambda: (
                any(_in_flight(pid) for _, pid in self._processes()) or time.monotonic() > deadline
            )
        )
        return getattr(self, fault.kind.lower().replace(" ", "_"))(fault.severity)

    def kill_worker(self, severity):
        worker, pid, note = self._victim()
        if pid == worker.pid:
            self._fleet.replace(worker)
        else:
            os.kill(pid, signal.SIGKILL)  # Its supervisor replaces it.
        return note

    def kill_supervisor(self, severity):
        """Its workers must finish what they have, and exit."""
        supervisor = self._wait(lambda: next((w for w in self._awake() if w.processes > 1), None))
        note = (
            f"supervisor {supervisor.pid} with {sum(map(_in_flight, supervisor.pids()))} in flight"
        )
        self._fleet.replace(supervisor)
        return note

    def freeze_worker(self, severity):
        """The run goes on meanwhile, so other faults may come on top of this one."""
        worker, pid, note = self._victim()
        worker.freeze(pid, seconds := LEASE_SECONDS * (1.1 + 1.5 * severity))
        return f"{note}, for {seconds:.1f} s"

    def kill_chromium(self, severity):
        worker, _, note = self._victim()
        browser = self._wait(
            lambda: next(filter(None, (w.chromium() for w in (worker, *self._awake()))), None)
        )
        with contextlib.suppress(psutil.NoSuchProcess):
            browser.kill()
        return note

    def wipe_redis(self, severity):
        with self._redis.client() as client:
            keys = client.dbsize()
            client.flushall()
        return f"{keys} keys"

    def restart_redis(self, severity):
        return self._restart(self._redis, signal.SIGKILL, severity)

    def restart_postgresql(self, severity):
        return self._restart(self._postgresql, signal.SIGINT, severity)

    def crash_postgresql(self, severity):
        """An immediate shutdown, from which it has to recover by its write-ahead log."""
        return self._restart(self._postgresql, signal.SIGQUIT, severity)

    def _restart(self, server, signal_number, severity):
        connection.close()
        server.stop(signal_number)
        time.sleep(seconds := LEASE_SECONDS * 1.5 * severity)
        server.start()
        return f"down for {seconds:.1f} s"

    def _awake(self):
        return [worker for worker in self._fleet.running if not worker.thaws_at]

    def _processes(self):
        return [(worker, pid) for worker in self._awake() for pid in worker.pids()]

    def _victim(self):
        worker, pid = max(self._wait(self._processes), key=lambda each: _in_flight(each[1]))
        kind = "worker" if pid == worker.pid else "supervised worker"
        return worker, pid, f"{kind} {pid} with {_in_flight(pid)} in flight"


def _in_flight(pid):
    return Operation.objects.filter(state__in=LEASED, worker__endswith=f":{pid}").count()
