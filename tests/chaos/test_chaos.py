import subprocess
import sys

import pytest

from django_browser_ops import enqueue
from django_browser_ops.models import Operation, StoredResult
from django_browser_ops.values.result import Result
from tests.chaos import verdict
from tests.chaos.schedule import BACKLOG, FEWEST_OPERATIONS, KINDS, schedule
from tests.chaos.traffic import path_of, text_of
from tests.support.processes import ROOT
from tests.support.servers import Redis
from tests.support.site import Visit

pytestmark = pytest.mark.browser


@pytest.mark.postgresql
@pytest.mark.timeout(600)
@pytest.mark.skipif(sys.platform != "linux", reason="The chaos run needs Linux.")
@pytest.mark.skipif(
    not Redis.program(), reason="Redis is not installed (apt-get install redis-server)."
)
def test_nothing_is_lost_or_repeated_whatever_fails(db):
    command = [sys.executable, "-m", "tests.chaos", "--operations=120", "--seed=1", "--verbose"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as chaos:
        try:
            output, _ = chaos.communicate()
        finally:
            chaos.terminate()  # Killed, it could not stop its servers and workers.
    print(output)
    assert chaos.returncode == 0
    for kind in KINDS:
        assert f"  {kind}: 1\n" in output
    for count in ("run twice", "without a result", "slots leaked", "stray processes"):
        assert f"  {count}: 0\n" in output


@pytest.mark.parametrize("operations", [FEWEST_OPERATIONS, 2000])
def test_a_seed_fixes_a_schedule_with_every_fault_before_the_end(operations):
    plan = schedule(operations, seed=1)
    assert plan == schedule(operations, seed=1) != schedule(operations, seed=2)
    assert {fault.kind for fault in plan} == set(KINDS)
    assert all(0 < fault.after <= operations - BACKLOG for fault in plan)


def test_the_verdict_sees_each_broken_promise(db, site):
    for number, text in enumerate([text_of(0), text_of(0)]):
        url = site.url(path_of(number))
        row = enqueue(
            actor_id="a", run_id="r", kind="inspect", url=url, idempotency_key=str(number)
        )
        result = Result(status="ok", operation_id=row.pk, data={"markdown": text})
        StoredResult.of(result).save()
        Operation.objects.filter(pk=row.pk).update(
            outcome="ok",
            state="closing" if number else "closed",
        )
    site.visits += [Visit("GET", path_of(number), "", {}, b"") for number in (0, 0, 1)]

    broken = verdict.broken_promises(site, operations=3)

    assert {name: [case.split(":")[0] for case in cases] for name, cases in broken.items()} == {
        "run twice": [path_of(0)],
        "without a result": [path_of(2)],
        "slots leaked": [path_of(1)],
        "wrong text": [path_of(1)],
    }
    assert not verdict.report(verdict.outcomes(), broken)
