"""``manage.py runbrowserworker``."""

import logging
import signal
from argparse import ArgumentTypeError
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.management.console import (
    DEFAULT_CONCURRENCY,
    concurrency,
    logging_to,
    on_signals,
)
from django_browser_ops.management.database import require_tables
from django_browser_ops.runtime.cores import core_count
from django_browser_ops.worker.process import Worker
from django_browser_ops.worker.supervisor import Supervisor

MAX_PROCESSES = 64


def processes(text: str) -> int:
    if text == "auto":
        return min(core_count(), MAX_PROCESSES)
    if not text.isdecimal() or not 1 <= int(text) <= MAX_PROCESSES:
        raise ArgumentTypeError(f"must be auto, or a whole number from 1 to {MAX_PROCESSES}")
    return int(text)


class Command(BaseCommand):
    """Runs a worker until it is told to stop."""

    help = "Run browser operations. SIGTERM or Ctrl-C finishes those in hand; a second aborts them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=concurrency,
            default=DEFAULT_CONCURRENCY,
            help="Browser pages at once in each process, beside 64 fetches (default: %(default)s).",
        )
        parser.add_argument(
            "--processes",
            type=processes,
            default=1,
            help="Worker processes, or auto for one on each core (default: %(default)s).",
        )
        parser.add_argument("--burst", action="store_true", help="Exit when no work is left.")

    def handle(self, *args: Any, **options: Any) -> None:
        require_tables()
        each = {"concurrency": options["concurrency"], "burst": options["burst"]}
        # call_command() passes a keyword argument on unparsed.
        count = processes(str(options["processes"]))
        worker = Worker(**each) if count == 1 else Supervisor(processes=count, **each)
        level = (logging.WARNING, logging.INFO, logging.DEBUG)[min(options["verbosity"], 2)]
        with logging_to(self.stdout, level), on_signals(worker.stop, signal.SIGTERM, signal.SIGINT):
            try:
                worker.run()
            except BrowserOpsError as error:
                raise CommandError(error.message) from None
