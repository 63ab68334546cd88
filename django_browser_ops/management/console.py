"""What the commands share in dealing with a terminal."""

import logging
import signal
import threading
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management.base import CommandError, OutputWrapper

from django_browser_ops.lifecycle.transactions import connection
from django_browser_ops.models import Operation

MAX_CONCURRENCY = 256


def concurrency(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_CONCURRENCY:
        raise ArgumentTypeError(f"must be a whole number from 1 to {MAX_CONCURRENCY}")
    return int(text)


def require_tables() -> None:
    if Operation._meta.db_table not in connection().introspection.table_names():
        raise CommandError("The tables of django_browser_ops are missing. Run `manage.py migrate`.")


@contextmanager
def logging_to(output: OutputWrapper, level: int) -> Iterator[None]:
    """Print the app's log, unless the site's ``LOGGING`` already takes care of it."""
    logger = logging.getLogger("django_browser_ops")
    if logger.hasHandlers() and logger.isEnabledFor(logging.INFO):
        yield
        return
    handler = logging.StreamHandler(output)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    previous = logger.level
    logger.setLevel(level)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous)


@contextmanager
def on_signals(callback: Callable[[], None], *signals: signal.Signals) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        signals = ()
    previous = {each: signal.signal(each, lambda *_: callback()) for each in signals}
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
