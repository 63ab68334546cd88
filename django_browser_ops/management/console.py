"""What the commands share in dealing with a terminal."""

import logging
import re
import signal
import threading
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management.base import CommandParser, OutputWrapper

from django_browser_ops.values.request import RENDERS

DEFAULT_CONCURRENCY = 4
MAX_CONCURRENCY = 256
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
"""Control characters and Unicode line separators, except tab and newline."""


def printable(text: str) -> str:
    """Return text without the control characters by which a page could steer a terminal."""
    return CONTROLS.sub(lambda match: " " if match[0].isspace() else "", text)


def concurrency(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_CONCURRENCY:
        raise ArgumentTypeError(f"must be a whole number from 1 to {MAX_CONCURRENCY}")
    return int(text)


def add_max_age_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--max-age",
        metavar="SECONDS",
        type=float,
        help="Use this actor's stored result of the same request, if it is no older.",
    )


def add_render_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--render",
        choices=RENDERS,
        default="browser",
        help="Use a browser always, never, or if the page needs one (default: %(default)s).",
    )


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
    """Call ``callback`` on these OS signals during the block. Off the main thread, do nothing."""
    if threading.current_thread() is not threading.main_thread():
        signals = ()
    previous = {each: signal.signal(each, lambda *_: callback()) for each in signals}
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
