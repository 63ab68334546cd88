import os
import subprocess
import sys
from contextlib import contextmanager


class FreshSite:
    """A folder in which to follow the docs as a new user would, without the tests' settings."""

    def __init__(self, path):
        self.path = path
        self.env = os.environ.copy()
        self.env.pop("DJANGO_SETTINGS_MODULE", None)

    def append(self, name, text):
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)

    def python(self, *args):
        done = subprocess.run(
            [sys.executable, *args],
            cwd=self.path,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def shell(self, code):
        return self.python("manage.py", "shell", "--verbosity=0", "--command", code)

    @contextmanager
    def running(self, *args):
        with subprocess.Popen([sys.executable, *args], cwd=self.path, env=self.env) as process:
            try:
                yield
            finally:
                process.kill()
