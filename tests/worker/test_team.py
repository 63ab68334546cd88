import copy
import threading

from django_browser_ops.worker.database import DatabaseSource
from django_browser_ops.worker.team import Team
from tests.support.waiting import until


def test_a_worker_skips_its_look_for_work_only_while_another_has_just_looked(monkeypatch):
    team = Team(2)
    other = copy.copy(team)
    other.number = 1
    asked, looks, stopping = [], [], threading.Event()
    has_another_looked = team.has_another_found_no_work

    def after_the_others_look(*, within):
        asked.append(within)
        if len(asked) <= 3:
            other.report_no_work()
        return has_another_looked(within=60 if len(asked) <= 3 else 0)

    monkeypatch.setattr(team, "has_another_found_no_work", after_the_others_look)
    source = DatabaseSource(stopping, team)
    monkeypatch.setattr(source, "_take", lambda: looks.append(len(asked)))
    (thread := threading.Thread(target=source.serve)).start()
    until(lambda: other.has_another_found_no_work(within=60))
    stopping.set()
    thread.join()
    assert looks[0] == 4


def test_a_workers_own_look_does_not_excuse_its_next():
    team = Team(1)
    team.report_no_work()
    assert not team.has_another_found_no_work(within=60)
