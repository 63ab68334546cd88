"""``make demo``, past its set-up: it reads the shop and cleans up after itself."""

import contextlib
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.browser

EXAMPLE_PROJECT = Path(__file__).parents[2] / "example_project"

SETTINGS = """
from django.conf.global_settings import STORAGES
from config.settings import *

STORAGES = STORAGES | {{"browser_ops": {{
    "BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {{"location": {files!r}}}
}}}}
"""


class Demo:
    def __init__(self, folder):
        self.folder = folder
        self._started = ExitStack()
        self.database = str(folder / "db.sqlite3")
        (folder / "scratch.py").write_text(SETTINGS.format(files=str(folder / "artifacts")))

    def start(self, command, *args, **options):
        process = subprocess.Popen(
            [sys.executable, EXAMPLE_PROJECT / "manage.py", command, "--settings=scratch", *args],
            env=os.environ | {"EXAMPLE_SQLITE_PATH": self.database, "PYTHONPATH": str(self.folder)},
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            **options,
        )
        return self._started.enter_context(process)

    def run(self, *args):
        process = self.start(*args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        output, _ = process.communicate(timeout=150)
        return process.returncode, output

    @contextmanager
    def serving_on_a_terminal(self):
        screen, terminal = pty.openpty()
        process = self.start("demo", stdout=terminal)
        os.close(terminal)
        with os.fdopen(screen, encoding="utf-8") as lines:
            curl = next(line for line in lines if line.startswith("  curl "))
            next(line for line in lines if "Ctrl-C" in line)
            announced = {"curl": curl}
            while "Password" not in announced:
                announced.update(re.findall(r"(\w+) +(\S+)", next(lines)))
            yield process, announced

    def processes(self):
        # Orphans lose their parent and Chromium leaves its group, but both keep the environment.
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("EXAMPLE_SQLITE_PATH") == self.database
        ]

    def ask_processes(self, question):
        """Chromium's helpers come and go, so one may have ended by the time that it is asked."""
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                yield from question(process)

    def until_nothing_runs(self):
        until(lambda: not self.processes(), message="A process outlived the demo.")

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        # A process that nobody has waited for would warn in whichever test runs next.
        self._started.close()


@pytest.fixture
def demo(tmp_path):
    with Demo(tmp_path) as demo:
        yield demo


def test_without_a_terminal_it_prints_the_shop_and_leaves_nothing_running(demo):
    status, output = demo.run("demo")

    assert status == 0, output
    assert "Title: Morning Assam | Tin & Leaf" in output
    assert "Malty and strong enough for milk." in output
    assert re.search(r"Morning Assam +\d+ characters", output)
    assert re.search(r'Mountain Oolong +18\.25 +Alishan, Taiwan +"\$18\.25"', output)
    assert re.search(r'price +18\.25 +\w+ +"\$18\.25"', output)
    assert re.search(r"Image: +image/png", output)
    assert "its port is not listed" in output
    assert re.search(r"Temperature +http://\S+/manual/water/#temperature", output)
    assert "price: [-8.75-] → {+6.95+}" in output
    assert re.search(r'fill +textbox "Gift card" +\{\{secret:gift_card\}\}', output)
    assert "Nothing is ordered until a person approves" in output
    assert re.search(r"curl http://\S+/v2/scrape -H 'Authorization: Bearer bo-", output)
    assert "Password" not in output
    assert "Traceback" not in output
    demo.until_nothing_runs()


def test_a_failed_operation_fails_the_demo(demo):
    (demo.folder / "closed.py").write_text("from scratch import *\nBROWSER_OPS = {}\n")

    status, output = demo.run("demo", "--settings=closed")

    assert status == 1
    assert "The inspect failed with NOT_AUTHORIZED" in output
    demo.until_nothing_runs()


def test_on_a_terminal_it_serves_until_ctrl_c_and_a_second_demo_can_run(demo):
    with demo.serving_on_a_terminal() as (process, announced):
        url = announced["Shop"]
        status, output = demo.run("demo")
        assert status == 0, output
        assert url not in output

        with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
            html = response.read().decode()
        assert "Loose-leaf tea" in html
        assert "Morning Assam" not in html, "only a browser should see the products"
        _, endpoint, _, key, _, content_type, _, body = shlex.split(announced["curl"])
        headers = dict(header.split(": ") for header in (key, content_type))
        scrape = Request(endpoint, body.encode(), headers)
        with build_opener(ProxyHandler({})).open(scrape, timeout=60) as response:
            assert "Temperature" in json.load(response)["data"]["markdown"]
        assert "runbrowserworker" in demo.ask_processes(psutil.Process.cmdline)
        listening = {
            connection.laddr.ip
            for connection in demo.ask_processes(psutil.Process.net_connections)
            if connection.status == psutil.CONN_LISTEN
        }
        assert listening == {"127.0.0.1"}

        def workers():
            children = psutil.Process(process.pid).children()
            with contextlib.suppress(psutil.Error):
                return [each for each in children if "runbrowserworker" in each.cmdline()]

        [worker] = workers()
        worker.kill()
        until(lambda: workers() not in (None, [], [worker]))

        [worker] = workers()
        assert os.getpgid(worker.pid) != process.pid, "Ctrl-C and the demo would both signal it"
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 0

    demo.until_nothing_runs()


def test_a_new_login_ends_the_one_before(demo):
    script = """
from django.contrib.auth import authenticate
from django.core.management import call_command
from demo.management.commands.demo import renew_login

call_command("migrate", verbosity=0)
old, new = renew_login(), renew_login()
print(authenticate(username="demo", password=old), authenticate(username="demo", password=new))
"""

    assert demo.run("shell", "--verbosity=0", "--command", script) == (0, "None demo\n")


@pytest.mark.postgresql
def test_environment_variables_switch_it_to_postgresql_and_redis(
    db, demo, postgresql, redis_server, monkeypatch
):
    monkeypatch.setenv("EXAMPLE_POSTGRESQL_DATABASE", "postgres")
    monkeypatch.setenv("PGHOST", postgresql.settings["HOST"])
    monkeypatch.setenv("PGPORT", str(postgresql.port))
    monkeypatch.setenv("PGUSER", "postgres")
    monkeypatch.setenv("EXAMPLE_REDIS_URL", f"redis://127.0.0.1:{redis_server.port}/0")

    status, output = demo.run("demo")

    assert status == 0, output
    assert not Path(demo.database).exists()
    with redis_server.client() as client:
        assert client.smembers("rq:queues") == {b"rq:queue:browser"}
