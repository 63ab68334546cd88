"""The run itself: traffic, faults as their turns come, and then the verdict."""

import time
from collections import Counter

from django_browser_ops.models import Operation
from django_browser_ops.models.states import SETTLED
from tests.chaos import verdict
from tests.chaos.crawl import ChaosCrawl
from tests.chaos.faults import Faults
from tests.chaos.fleet import Fleet
from tests.chaos.schedule import BACKLOG, schedule
from tests.chaos.traffic import Traffic
from tests.support.site import Site

OPERATIONS_FOR_EACH_CRAWLED_PAGE = 4
STALL_SECONDS = 60
LONGEST_PAUSE = 3
SUPERVISED = 2
"""The ``--processes`` of the first ``runbrowserworker``. The others have one each."""


class OutOfTime(Exception):
    pass


class Progress:
    """Waits, for as long as results keep coming and the run's time lasts."""

    def __init__(self, fleet, operations):
        self._fleet = fleet
        self._started = time.monotonic()
        self._limit = 240 + operations

    @property
    def seconds(self):
        return time.monotonic() - self._started

    def results(self):
        return Operation.objects.filter(crawl_id=None).exclude(outcome="").count()

    def wait(self, condition):
        results, changed = None, None
        while True:
            self._fleet.tend()
            if self.seconds > self._limit:
                raise OutOfTime(f"The run took more than {self._limit} s.")
            looked_at = time.monotonic()
            if value := condition():
                return value
            if results != (results := Operation.objects.exclude(outcome="").count()):
                changed = self.seconds
            if self.seconds - changed > STALL_SECONDS:
                raise OutOfTime(f"Nothing happened for {STALL_SECONDS} s.")
            # Counting a large table must not take the machine from the workers.
            time.sleep(min(0.1 + 20 * (time.monotonic() - looked_at), LONGEST_PAUSE))

    def wait_for_results(self, count):
        self.wait(lambda: self.results() >= count)


def run(postgresql, redis, *, operations, workers, seed, wide, verbose):
    """Return whether every promise held."""
    with Site() as site, Fleet([postgresql, redis]) as fleet:
        fleet.start([SUPERVISED] + [1] * (workers - 1))
        progress = Progress(fleet, operations)
        faults = Faults(fleet, postgresql, redis, progress.wait)
        crawl = ChaosCrawl(site, max(1, operations // OPERATIONS_FOR_EACH_CRAWLED_PAGE), wide=wide)
        overruns = []
        with Traffic(site, operations=operations, seed=seed, wide=wide) as traffic:
            try:
                _inject(
                    schedule(operations, seed, wide=wide), faults, traffic, progress, operations
                )
                progress.wait(crawl.has_ended)
                _settle(fleet, progress, operations)
            except OutOfTime as error:
                overruns.append(error)
        fleet.stop()
        strays = fleet.strays()
        for worker in fleet.started if verbose else fleet.failed:
            print(f"Log of worker {worker.pid}:\n{worker.output}")
        print(f"Took {progress.seconds:.0f} s.")
        broken = verdict.broken_promises(site, operations) | crawl.broken_promises()
        broken |= {
            "stray processes": strays,
            "workers failed": [f"{each.pid}: status {each.returncode}" for each in fleet.failed],
            "time limits passed": overruns,
        }
        return verdict.report(verdict.outcomes(), broken)


def _inject(plan, faults, traffic, progress, operations):
    # Work is handed out a stage at a time, so that there is some left for the last fault.
    stages = [fault.after + BACKLOG for fault in plan] + [operations]
    traffic.allowed = stages[0]
    for fault, next_stage in zip(plan, stages[1:], strict=True):
        progress.wait_for_results(fault.after)
        traffic.allowed = next_stage
        moment = f"{progress.seconds:5.0f} s, {progress.results():5} results"
        print(f"{moment}: {fault.kind} ({faults.inject(fault)})")
    print("Faults injected:")
    for kind, count in sorted(Counter(fault.kind for fault in plan).items()):
        print(f"  {kind}: {count}")


def _settle(fleet, progress, operations):
    progress.wait(lambda: not any(worker.thaws_at for worker in fleet.running))
    progress.wait_for_results(operations)
    progress.wait(lambda: not Operation.objects.exclude(state__in=SETTLED).exists())
