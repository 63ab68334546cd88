"""Where ``browse`` writes: results to standard output, and all else to standard error."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import OutputWrapper
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from django_browser_ops.management.console import CONTROLS, printable
from django_browser_ops.values.result_warnings import ResultWarning


class Output:
    """The command's two streams and its progress bar. Control characters are never printed raw."""

    def __init__(self, stdout: OutputWrapper, stderr: OutputWrapper, *, quiet: bool) -> None:
        self._stdout = stdout
        self._stderr = stderr
        self._quiet = quiet
        self._above_the_bar: Console | None = None
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Pages come in every script, whatever the locale of a cron job or a container.
            sys.stdout.reconfigure(encoding="utf-8")

    def text(self, text: str) -> None:
        self._write(printable(text))

    def json(self, value: Any, *, indent: int | None = None) -> None:
        text = json.dumps(value, indent=indent, ensure_ascii=False)
        # Escaped, not dropped, so that a program gets the data that the digest covers.
        self._write(CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))

    def note(self, text: str) -> None:
        if not self._quiet:
            self._stderr.write(printable(text), style_func=str)

    def warning(self, warning: ResultWarning) -> None:
        """Write a result's warning on one line, however quiet the command was told to be."""
        message = " ".join(printable(warning.message).split())
        self._stderr.write(f"Warning: {warning.code}: {message}", style_func=str)

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        shown = self._stderr.isatty() and not self._quiet
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, redirect_stdout=False, disable=not shown) as bar:
            # On a terminal, records must go through the bar's console, or they would garble it.
            self._above_the_bar = console if shown and self._stdout.isatty() else None
            try:
                yield bar
            finally:
                self._above_the_bar = None

    def _write(self, text: str) -> None:
        if self._above_the_bar:
            self._above_the_bar.out(text, highlight=False)
        else:
            self._stdout.write(text)
            self._stdout.flush()
