"""Performing a crawl under a progress bar, and saying how it ended."""

import shlex
import signal
import threading
import time

from django.core.management.base import CommandError

from django_browser_ops.api.inline import abort
from django_browser_ops.api.inline_crawls import InlineCrawl, start_or_resume
from django_browser_ops.management.browsing.exit_statuses import Exit
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.console import on_signals
from django_browser_ops.management.crawls.destination import (
    check_destination,
    with_since,
    write_results,
)
from django_browser_ops.management.crawls.flags import CrawlFlags
from django_browser_ops.models import Crawl
from django_browser_ops.models.crawl_states import FAILED, FINAL, CrawlState, PageState, Skip

REFRESH_SECONDS = 0.5
FAILURES_SHOWN = 10


def run_crawl(flags: CrawlFlags, output: Output) -> None:
    check_destination(flags)
    arguments = with_since(flags.crawl_arguments(), flags)
    job, is_new = start_or_resume(arguments, by_run=flags.is_named)
    same_run = f"--run {shlex.quote(job.run_id)}"
    output.note(f"{'Crawling' if is_new else 'Going on with'} {job.url} as {same_run}")
    _perform(job, flags.concurrency, output)
    try:
        write_results(job, flags, output)
    except OSError as error:
        if flags.out is None:
            raise
        raise CommandError(
            f"{flags.out} cannot be written: {error.strerror}. The results are stored, and "
            f"{same_run} writes them again."
        ) from None
    _report(job, output)


def _perform(job: Crawl, concurrency: int, output: Output) -> None:
    stopping, refresh_at = threading.Event(), 0.0

    with output.progress() as bar:
        task = bar.add_task("Crawling", total=None)

        def interrupt() -> None:
            if stopping.is_set():
                abort("The crawl was aborted")
            stopping.set()
            bar.update(task, description="Stopping (Ctrl-C again aborts)")

        def show_progress() -> bool:
            nonlocal refresh_at
            if not bar.disable and time.monotonic() >= refresh_at:
                done, to_do = job.progress
                bar.update(task, completed=done, total=done + to_do)
                refresh_at = time.monotonic() + REFRESH_SECONDS
            return stopping.is_set()

        with on_signals(interrupt, signal.SIGINT, signal.SIGTERM):
            InlineCrawl(job, give_up=show_progress).perform(concurrency=concurrency)


def _report(job: Crawl, output: Output) -> None:
    counts = job.counts
    done = sum(counts[state] for state in FINAL)
    if job.state == CrawlState.RUNNING:
        to_do = counts["waiting"] + counts["running"]
        raise CommandError(
            f"Interrupted with {done:,} pages done and {to_do:,} to do. The same command goes on.",
            returncode=Exit.INTERRUPTED,
        )
    failed = job.pages_in(*FAILED).select_related("operation__stored_result")
    for page in failed[:FAILURES_SHOWN]:
        result = page.operation and page.operation.result
        cause = f" ({result.error.message})" if result and result.error else ""
        output.note(f"Failed with {page.reason}: {page.url}{cause}")
    for reason, count in job.count_reasons(PageState.SKIPPED).items():
        output.note(f"Skipped {count:,} because {Skip(reason).label}.")
    if job.limits:
        output.note(f"Limits reached: {', '.join(job.limits)}.")
    if job.since_id:
        changes = (f"{pages.count():,} {kind}" for kind, pages in job.changed_pages().items())
        output.note(f"Changes: {', '.join(changes)}.")
    summary = ", ".join(f"{counts[state]:,} {state}" for state in FINAL if counts[state])
    if job.state == CrawlState.CANCELLED:
        raise CommandError(f"The crawl was cancelled after {done:,} pages.")
    if not done:
        raise CommandError("No page was read.")
    if not job.is_complete:
        raise CommandError(f"Not every page was read: {summary}.")
    output.note(f"Done: {summary}.")
