"""Each fault is one method, which returns a note on what it did."""

import contextlib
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
        self._wait(lambda: any(map(_in_flight, self._awake())) or time.monotonic() > deadline)
        return getattr(self, fault.kind.lower().replace(" ", "_"))(fault.severity)

    def kill_worker(self, severity):
        worker, note = self._victim()
        self._fleet.replace(worker)
        return note

    def freeze_worker(self, severity):
        """The run goes on meanwhile, so other faults may come on top of this one."""
        worker, note = self._victim()
        worker.freeze(seconds := LEASE_SECONDS * (1.1 + 1.5 * severity))
        return f"{note}, for {seconds:.1f} s"

    def kill_chromium(self, severity):
        worker, note = self._victim()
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

    def _victim(self):
        worker = max(self._wait(self._awake), key=_in_flight)
        return worker, f"worker {worker.pid} with {_in_flight(worker)} in flight"


def _in_flight(worker):
    return Operation.objects.filter(state__in=LEASED, worker__endswith=f":{worker.pid}").count()
