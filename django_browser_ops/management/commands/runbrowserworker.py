"""``manage.py runbrowserworker``."""

import logging
import signal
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
from django_browser_ops.worker.process import Worker


class Command(BaseCommand):
    """Runs a worker until it is told to stop."""

    help = "Run browser operations. SIGTERM or Ctrl-C finishes those in hand; a second aborts them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=concurrency,
            default=DEFAULT_CONCURRENCY,
            help="Operations at once (default: %(default)s).",
        )
        parser.add_argument("--burst", action="store_true", help="Exit when no work is left.")

    def handle(self, *args: Any, **options: Any) -> None:
        require_tables()
        worker = Worker(concurrency=options["concurrency"], burst=options["burst"])
        level = (logging.WARNING, logging.INFO, logging.DEBUG)[min(options["verbosity"], 2)]
        with logging_to(self.stdout, level), on_signals(worker.stop, signal.SIGTERM, signal.SIGINT):
            try:
                worker.run()
            except BrowserOpsError as error:
                raise CommandError(error.message) from None
