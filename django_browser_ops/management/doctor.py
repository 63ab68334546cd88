"""The checks of ``browserops doctor``."""

import os
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from django.db import Error as DatabaseError
from django.db.migrations.executor import MigrationExecutor

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import connection
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.management.database import migrate_command
from django_browser_ops.management.gate_check import gate_fault
from django_browser_ops.models import Operation
from django_browser_ops.models.backlog import may_be_its_turn
from django_browser_ops.models.states import State
from django_browser_ops.monitoring import is_stalled, live_workers
from django_browser_ops.runner.contexts import default_backend
from django_browser_ops.runner.dispatch import get_queue
from django_browser_ops.search.model_choice import chosen_model, load_embedder


class Verdict(StrEnum):
    """How a check came out. Only ``FAILED`` makes the command fail."""

    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Finding:
    """The outcome of one check: its verdict, what was found, and how to fix it."""

    verdict: Verdict
    text: str
    remedy: str = ""


_NOT_CHECKED = Finding(Verdict.WARNING, "Not checked, because of the failure above.")
_START_A_WORKER = "Start one with `manage.py runbrowserworker`."


def examine(*, worker_here: bool) -> Iterator[tuple[str, Finding]]:
    """Run the checks in order, and yield the subject and the finding of each."""
    yield "database", (database := _database())
    yield "migrations", (migrations := _migrations() if _is_ok(database) else _NOT_CHECKED)
    yield "queue", _queue()
    yield "workers", _workers(worker_here) if _is_ok(migrations) else _NOT_CHECKED
    yield "search", _search()
    yield "browser", (browser := _browser())
    yield "sandbox", _sandbox() if _is_ok(browser) else _NOT_CHECKED
    yield "gate", _gate() if _is_ok(browser) else _NOT_CHECKED


def _is_ok(finding: Finding) -> bool:
    return finding.verdict == Verdict.OK


def _database() -> Finding:
    db = connection()
    try:
        # SQLite answers SELECT 1 without reading its file.
        db.introspection.table_names()
    except DatabaseError as error:
        remedy = f'Start the server, or correct DATABASES["{db.alias}"].'
        return Finding(Verdict.FAILED, str(error).partition("\n")[0], remedy)
    return Finding(Verdict.OK, f'{db.display_name}, as "{db.alias}".')


def _migrations() -> Finding:
    executor = MigrationExecutor(connection())
    if plan := executor.migration_plan(executor.loader.graph.leaf_nodes("django_browser_ops")):
        return Finding(Verdict.FAILED, f"{len(plan)} not applied.", f"Run `{migrate_command()}`.")
    return Finding(Verdict.OK, "All applied.")


def _queue() -> Finding:
    if not conf.queue:
        return Finding(Verdict.OK, "None is set: workers take work from the database.")
    from redis import RedisError

    try:
        return Finding(
            Verdict.OK, f'Redis answers. Messages in "{conf.queue}": {len(get_queue())}.'
        )
    except RedisError as error:
        remedy = f'Start Redis, or correct RQ_QUEUES["{conf.queue}"]. Work waits until then.'
        return Finding(Verdict.FAILED, f"Redis does not answer ({type(error).__name__}).", remedy)


def _workers(here: bool) -> Finding:
    workers = live_workers()
    if here and not any(each.name.startswith(f"{socket.gethostname()}:") for each in workers):
        return Finding(Verdict.FAILED, "No worker is alive on this host.", _START_A_WORKER)
    if workers:
        running, room = sum(w.running for w in workers), sum(w.concurrency for w in workers)
        text = f"{len(workers)} alive, running {running} of {room} at once."
        if count := Operation.objects.filter(~may_be_its_turn(), state=State.RESERVED).count():
            text += f" Actions that wait for another with the same login or cookies: {count:,}."
        return Finding(Verdict.OK, text)
    if is_stalled():
        return Finding(Verdict.FAILED, "Work is waiting, and no worker is alive.", _START_A_WORKER)
    return Finding(Verdict.WARNING, "No worker is alive, and no work waits.", _START_A_WORKER)


def _search() -> Finding:
    try:
        embedder = load_embedder()
    except BrowserOpsError as error:
        return Finding(Verdict.FAILED, error.message)
    if embedder is None:
        return Finding(Verdict.OK, "By words, with no model.")
    return Finding(Verdict.OK, f"By words, and by meaning with {chosen_model()}.")


def _browser() -> Finding:
    try:
        chromium = default_backend().warm(spares=0)
    except BrowserOpsError as error:
        return Finding(Verdict.FAILED, error.message)
    return Finding(Verdict.OK, f"Chromium {chromium.browser.version} at {chromium.executable}.")


def _sandbox() -> Finding:
    if default_backend().warm(spares=0).sandboxed:
        return Finding(Verdict.OK, "On.")
    if os.geteuid() == 0:
        return Finding(Verdict.WARNING, "Off: Chromium refuses it to root.", "Run as another user.")
    remedy = "Allow unprivileged user namespaces, or install Debian's chromium-sandbox."
    return Finding(Verdict.WARNING, "Off: it cannot start here.", remedy)


def _gate() -> Finding:
    if fault := gate_fault(default_backend()):
        remedy = "Look for browser policies or wrapper scripts that change its proxy."
        return Finding(Verdict.FAILED, fault, remedy)
    return Finding(Verdict.OK, "A loopback page was read, and kept from a forbidden server.")
