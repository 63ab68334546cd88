import json
import re
import socket
from datetime import timedelta

import pytest
from django.utils import timezone

from django_browser_ops import enqueue
from django_browser_ops.models import Presence
from django_browser_ops.runner.contexts import default_backend
from tests.support.processes import environment
from tests.support.servers import HOST
from tests.support.waiting import until

DOCTOR = ("browserops", "doctor")
# Playwright gives each context its proxy over the pipe on descriptor 3, so flags are not enough.
DROPS_THE_PROXY = """\
for flag; do [[ $flag == --proxy-* ]] || flags+=("$flag"); done
exec 3< <(sed -uz 's/"proxy\\(Server\\|BypassList\\)"/"ignored\\1"/g' <&3)
exec "{browser}" "${{flags[@]}}" --no-proxy-server
"""


def verdicts(ending):
    return {name: verdict for verdict, name in re.findall(r"^(\w+) +(\w+)", ending.out, re.M)}


def failed(ending):
    assert "Traceback" not in ending.err
    names = [name for name, verdict in verdicts(ending).items() if verdict == "failed"]
    assert ending.status == (1 if names else 0)
    return names


def on_database(**database):
    shared = json.loads(environment()["TEST_SETTINGS"]) | {"DATABASES": {"default": database}}
    return {"TEST_SETTINGS": json.dumps(shared)}


def on_sqlite(path):
    return on_database(ENGINE="django.db.backends.sqlite3", NAME=str(path))


def worker_on(host):
    expiry = timezone.now() + timedelta(hours=1)
    Presence.objects.create(name=f"{host}:1", concurrency=4, expires_at=expiry)


@pytest.fixture
def use_browser(configure, file_of):
    def use_browser(script):
        (path := file_of("#!/usr/bin/env bash", script, name="browser")).chmod(0o755)
        configure(BROWSER_EXECUTABLE=str(path))

    return use_browser


@pytest.mark.browser
def test_a_healthy_set_up_passes_every_check(call, queue, manage):
    manage("runbrowserworker")
    until(Presence.objects.exists, timeout=60)
    ending = call(*DOCTOR, "--worker")
    found = verdicts(ending)
    assert found.pop("sandbox") in ("ok", "warning")
    subjects = ["database", "migrations", "queue", "workers", "search", "browser", "gate"]
    assert (ending.status, found) == (0, dict.fromkeys(subjects, "ok"))


@pytest.mark.slow
def test_a_database_server_that_is_down(shell):
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        address = {"HOST": HOST, "PORT": closed.getsockname()[1], "NAME": "shop"}
        env = on_database(ENGINE="django.db.backends.postgresql", PASSWORD="hunter2", **address)
        doctor, browse = shell(*DOCTOR, env=env).finish(), shell("browse", env=env).finish()
    assert failed(doctor) == ["database"]
    assert 'correct DATABASES["default"]' in doctor.out
    assert "hunter2" not in doctor.out + browse.err
    assert re.fullmatch(r"CommandError: The database failed: .*doctor`\.\n", browse.err)


@pytest.mark.slow
def test_a_file_that_is_no_database(shell, file_of):
    env = on_sqlite(file_of("Not a database. " * 20))
    assert failed(shell(*DOCTOR, env=env).finish()) == ["database"]


@pytest.mark.slow
def test_missing_migrations(shell, tmp_path):
    ending = shell(*DOCTOR, env=on_sqlite(tmp_path / "new.sqlite3")).finish()
    assert failed(ending) == ["migrations"]
    assert "Run `manage.py migrate`." in ending.out


@pytest.mark.browser
def test_redis_down(call, queue, redis_server):
    redis_server.stop()
    ending = call(*DOCTOR)
    assert failed(ending) == ["queue"]
    assert "Start Redis" in ending.out


@pytest.mark.browser
def test_no_worker_is_a_failure_once_work_waits(call, site):
    assert failed(call(*DOCTOR)) == []
    enqueue(actor_id="a", run_id="r", kind="inspect", url=site.url())
    ending = call(*DOCTOR)
    assert failed(ending) == ["workers"]
    assert "manage.py runbrowserworker" in ending.out


@pytest.mark.browser
def test_the_worker_flag_asks_for_one_on_this_host(call):
    worker_on("elsewhere")
    assert failed(call(*DOCTOR, "--worker")) == ["workers"]
    worker_on(socket.gethostname())
    assert failed(call(*DOCTOR, "--worker")) == []


@pytest.mark.slow
def test_a_missing_browser(shell, configure, tmp_path):
    configure(BROWSER_EXECUTABLE=str(tmp_path / "missing"))
    ending = shell(*DOCTOR).finish()
    assert failed(ending) == ["browser"]
    assert "apt-get install" in ending.out


@pytest.mark.slow
def test_a_browser_that_cannot_start_gives_its_reason_briefly(shell, use_browser):
    use_browser("echo libnss3.so is missing >&2; exit 127")
    ending = shell(*DOCTOR).finish()
    assert failed(ending) == ["browser"]
    assert re.search(r"libnss3\.so is missing Install one", ending.out)
    assert "--disable" not in ending.out


@pytest.mark.browser
def test_a_wrapper_that_drops_the_proxy(shell, use_browser):
    use_browser(DROPS_THE_PROXY.format(browser=default_backend().warm(spares=0).executable))
    ending = shell(*DOCTOR).finish()
    assert failed(ending) == ["gate"]
    assert re.search(r"goes around the gate\.\n.*wrapper scripts", ending.out)
