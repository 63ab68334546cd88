"""``browse URL``: read one page, and print its markdown or data."""

import os
import signal
from pathlib import Path

from django.core.management.base import CommandError

from django_browser_ops.api.inline import perform_inline
from django_browser_ops.api.submission import submit
from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.exit_statuses import Exit, failure
from django_browser_ops.management.browsing.flags import Flags
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.console import on_signals
from django_browser_ops.models import Operation
from django_browser_ops.values.urls import complete_url


def browse_url(url: str, flags: Flags, output: Output) -> None:
    _check_paths(url, flags.screenshot)
    request = flags.request(complete_url(url))
    operation = submit(request, actor_id=flags.actor, run_id=flags.run, inline=True)
    with on_signals(_interrupt, signal.SIGINT, signal.SIGTERM):
        result = perform_inline(operation)
    # Save before printing, because a closed pipe ends the command.
    saved = bool(flags.screenshot and _save_screenshot(operation, flags.screenshot))
    if flags.json:
        output.json(result.to_dict(), indent=2)
    elif not result.error and request.kind == "extract":
        output.json(result.data, indent=2)
    elif not result.error:
        output.text(result.data["markdown"])
    # After the text, where a person at a terminal will see them.
    for warning in result.warnings:
        output.warning(warning)
    if error := result.error:
        raise failure(error.code, f"{error.code}: {error.message}")
    if result.truncated:
        output.note("The result is truncated. --max-bytes allows a larger one.")
    if flags.screenshot and not saved:
        raise CommandError("This kind of content has no screenshot.", returncode=Exit.FAILED)


def _interrupt() -> None:
    raise KeyboardInterrupt


def _check_paths(url: str, screenshot: Path | None) -> None:
    # os.path, because Path raises for a URL that is too long to be a file's name.
    if os.path.isfile(url):  # noqa: PTH113
        raise InvalidInput(
            f"{url} is a file. Write --urls before a list, or https:// before a site of that name."
        )
    if screenshot and (screenshot.is_dir() or not screenshot.parent.is_dir()):
        raise InvalidInput(f"--screenshot: {screenshot} is not a file in a folder that exists.")


def _save_screenshot(operation: Operation, path: Path) -> bool:
    if not (artifact := operation.artifacts.filter(kind="screenshot").first()):
        return False
    try:
        with artifact.file.open() as file:
            path.write_bytes(file.read())
    except OSError as error:
        raise InvalidInput(f"--screenshot: {path} cannot be written: {error.strerror}.") from None
    return True
