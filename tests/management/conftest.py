import contextlib
import io
import json
import subprocess
import sys
from dataclasses import dataclass

import pytest
from django.core.management import CommandError, call_command

from tests.support.processes import environment


@dataclass
class Ending:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def call(transactional_db):
    """Run a command in this process, to its end."""

    def call(*arguments):
        out, err, status = io.StringIO(), io.StringIO(), 0
        try:
            call_command(*map(str, arguments), stdout=out, stderr=err)
        except CommandError as error:
            status = error.returncode
            err.write(str(error))
        return Ending(status, out.getvalue(), err.getvalue())

    return call


class Process(subprocess.Popen):
    def finish(self, stdin=None):
        out, err = self.communicate(stdin, timeout=120)
        return Ending(self.returncode, out, err)

    def __exit__(self, *exc_info):
        self.kill()
        super().__exit__(*exc_info)


@pytest.fixture
def shell(transactional_db):
    """Start a command as a shell does: in its own process group, with its streams apart."""

    def shell(*arguments, env=(), **streams):
        process = Process(
            [sys.executable, "-m", "django", *map(str, arguments)],
            env=environment() | {"PYTHONUNBUFFERED": ""} | dict(env),
            encoding="utf-8",
            start_new_session=True,
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | streams,
        )
        return stack.enter_context(process)

    with contextlib.ExitStack() as stack:
        yield shell


@pytest.fixture
def file_of(tmp_path):
    def file_of(*lines, name="urls.txt"):
        (path := tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return path

    return file_of
