"""Finds the Python with which a reader is started in a process of its own."""

import shutil
import sys
import sysconfig
from pathlib import Path


def python_executable() -> str:
    """Return this environment's interpreter. Under uWSGI, ``sys.executable`` is the server."""
    name = f"python{sysconfig.get_python_version()}"
    return shutil.which(name, path=Path(sys.exec_prefix, "bin")) or sys.executable
