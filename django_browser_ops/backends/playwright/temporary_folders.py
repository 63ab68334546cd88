"""Removing a browser's temporary folders, even after the process that launched it was killed.

Each folder gets a marker file, on which its owner holds a lock. The kernel frees the lock when the
owner dies, so a marker that can be locked shows a folder that is ours and that has no owner.
"""

import contextlib
import fcntl
import os
import shutil
import tempfile
from pathlib import Path
from typing import Self

import psutil

MARKER = "django-browser-ops.lock"


class OwnedFolder:
    """A temporary folder that this process owns until it removes it or dies.

    ``user_pid`` is a browser that has the folder among its arguments, and may outlive the owner.
    """

    def __init__(self, path: Path, *, user_pid: int | None = None) -> None:
        self.path = path
        # The marker gets its name only once it is locked, so that it never looks abandoned.
        self._marker, name = tempfile.mkstemp(dir=path)
        fcntl.flock(self._marker, fcntl.LOCK_EX)
        os.write(self._marker, str(user_pid or "").encode())
        Path(name).rename(path / MARKER)

    @classmethod
    def make(cls) -> Self:
        return cls(Path(tempfile.mkdtemp(prefix="playwright-artifacts-")))

    def remove(self) -> None:
        _remove(self.path)
        os.close(self._marker)


def remove_abandoned() -> None:
    """Remove this user's marked folders whose owner and browser are both gone."""
    for folder in Path(tempfile.gettempdir()).glob("playwright*"):
        # It is raised for a folder that has no marker, and for a marker that is locked.
        with contextlib.suppress(OSError):
            if folder.is_symlink() or folder.stat().st_uid != os.geteuid():
                continue
            with (folder / MARKER).open("r+b") as marker:
                fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if not _is_used_by(marker.read(), folder):
                    _remove(folder)


def _is_used_by(pid: bytes, folder: Path) -> bool:
    with contextlib.suppress(ValueError, psutil.Error):
        return folder.name in " ".join(psutil.Process(int(pid)).cmdline())
    return False


def _remove(folder: Path) -> None:
    # Full Chromium keeps a socket in one more temporary folder, to which its profile links.
    with contextlib.suppress(OSError):
        socket_folder = (folder / "SingletonSocket").readlink().parent
        for name in ("SingletonSocket", "SingletonCookie"):
            (socket_folder / name).unlink(missing_ok=True)
        socket_folder.rmdir()
    shutil.rmtree(folder, ignore_errors=True)
