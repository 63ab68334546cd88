"""Starts Python in a process of its own, to parse what a stranger wrote."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

# What Python needs to start, and to read text and times as its parent does. Any other variable may
# hold a secret.
_INHERITED = (
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"),
    *("PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONUTF8"),
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"),
)


def start_python(*arguments: str, stdin: int, stderr: int | None = None) -> subprocess.Popen[bytes]:
    """Return a process that imports what this one can, and has almost none of its environment."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return subprocess.Popen(
        [_executable(), "-P", *arguments],
        env=inherited | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=stderr,
        # Ctrl-C must not reach it, because the worker then finishes what is in hand.
        process_group=0,
    )


def _executable() -> str:
    """Return this environment's interpreter. Under uWSGI, ``sys.executable`` is the server."""
    name = f"python{sysconfig.get_python_version()}"
    return shutil.which(name, path=Path(sys.exec_prefix, "bin")) or sys.executable
