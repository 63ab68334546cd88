"""``manage.py browserops``."""

import re
from argparse import ArgumentTypeError
from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from django_browser_ops.api import forget_login
from django_browser_ops.api.maintenance import prune, recover
from django_browser_ops.management import keys, searching
from django_browser_ops.management.browsing.exit_statuses import exit_statuses
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.database import require_tables
from django_browser_ops.management.doctor import Verdict, examine

_UNITS = ("days", "hours", "minutes", "seconds", "weeks")
_LONGEST_AGE = timedelta(days=36_500)


def age(text: str) -> timedelta:
    """Parse an age such as ``12h`` or ``30 days``. A bare number means days."""
    match = re.fullmatch(r"(\d{1,8}(?:\.\d+)?) *([a-z]*)", text.strip().lower())
    unit = match and next((unit for unit in _UNITS if unit.startswith(match[2])), None)
    if not match or not unit or (value := timedelta(**{unit: float(match[1])})) > _LONGEST_AGE:
        raise ArgumentTypeError("write an age of up to 100 years, such as 30d, 12h, 90m or 45s")
    return value


class Command(BaseCommand):
    """Runs a task: ``doctor``, ``reap``, ``prune``, ``forget``, ``search`` or ``key``."""

    help = "Look after browser operations."

    def add_arguments(self, parser: CommandParser) -> None:
        tasks = parser.add_subparsers(dest="task", required=True)
        doctor = tasks.add_parser("doctor", help="Check the set-up, and say how to mend it.")
        doctor.add_argument(
            "--worker", action="store_true", help="Fail unless a worker is alive on this host."
        )
        tasks.add_parser("reap", help="Recover once from lost workers and queue messages.")
        pruning = tasks.add_parser("prune", help="Delete finished operations and their files.")
        pruning.add_argument(
            "--older-than", type=age, required=True, metavar="AGE", help="Such as 30d or 12h."
        )
        forgetting = tasks.add_parser("forget", help="Delete a login's session, and end its pause.")
        forgetting.add_argument("login", help="Its name in the context.")
        forgetting.add_argument("--actor", default="terminal", help="Whose (default: terminal).")
        searching.add_arguments(tasks.add_parser("search", help="Search a crawl or a watch."))
        keys.add_arguments(tasks.add_parser("key", help="Make, list or revoke API keys."))

    def handle(self, *args: Any, **options: Any) -> None:
        if options["task"] == "doctor":
            self._doctor(worker_here=options["worker"])
            return
        require_tables()
        if options["task"] == "prune":
            self.stdout.write(f"Deleted {prune(options['older_than'])} operations.")
            return
        if options["task"] == "forget":
            self._forget(options["login"], options["actor"])
            return
        if options["task"] == "search":
            with exit_statuses():
                output = Output(self.stdout, self.stderr, quiet=not options["verbosity"])
                searching.print_passages(options, output)
            return
        if options["task"] == "key":
            with exit_statuses():
                keys.perform(options, self.stdout)
            return
        reaped, queued = recover()
        self.stdout.write(
            f"Fenced {reaped.expired} expired leases, confirmed {reaped.closed} sessions closed, "
            f"sent {reaped.notified} signals and queued {queued} operations."
        )

    def _forget(self, login: str, actor: str) -> None:
        with exit_statuses():
            if not forget_login(login, actor_id=actor):
                raise CommandError(f"Nothing is stored for the login {login!r} of {actor!r}.")
        self.stdout.write("Forgotten. The next operation that needs it signs in.")

    def _doctor(self, *, worker_here: bool) -> None:
        styles = {
            Verdict.OK: self.style.SUCCESS,
            Verdict.WARNING: self.style.WARNING,
            Verdict.FAILED: self.style.ERROR,
        }
        failed = []
        for subject, finding in examine(worker_here=worker_here):
            verdict = styles[finding.verdict](f"{finding.verdict:<8}")
            self.stdout.write(f"{verdict} {subject:<11} {finding.text}")
            if finding.remedy:
                self.stdout.write(f"{'':<20} {finding.remedy}")
            if finding.verdict == Verdict.FAILED:
                failed.append(subject)
        if failed:
            raise CommandError(f"Not healthy: {', '.join(failed)}.")
