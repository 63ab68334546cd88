"""How ``browse`` ends: an exit status for scripts, and one line for people."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from django.core.management.base import CommandError

from django_browser_ops.db.transactions import DATABASE_TROUBLE
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.management.console import printable
from django_browser_ops.management.database import database_failure


class Exit(IntEnum):
    """The exit statuses of ``browse``, other than 0."""

    FAILED = 1
    BAD_INPUT = 2
    REFUSED = 3
    UNKNOWN = 4
    INTERRUPTED = 130
    PIPE_CLOSED = 141


_BY_CODE = {
    "INVALID_INPUT": Exit.BAD_INPUT,
    "NOT_AUTHORIZED": Exit.REFUSED,
    "SESSION_UNKNOWN": Exit.UNKNOWN,
}


def failure(code: str, message: str) -> CommandError:
    return CommandError(printable(message), returncode=_BY_CODE.get(code, Exit.FAILED))


@contextmanager
def exit_statuses() -> Iterator[None]:
    """Turn each expected failure in this block into a one-line message and an exit status."""
    try:
        yield
    except BrowserOpsError as error:
        raise failure(error.code, error.message) from None
    except TimeoutError as error:
        raise CommandError(error, returncode=Exit.FAILED) from None
    except DATABASE_TROUBLE as error:
        raise database_failure(error) from None
    except KeyboardInterrupt:
        raise CommandError("Interrupted.", returncode=Exit.INTERRUPTED) from None
    except BrokenPipeError:
        # Python flushes standard output once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(Exit.PIPE_CLOSED) from None
