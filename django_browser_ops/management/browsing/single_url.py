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
from django_browser_ops.values.files import safe_name
from django_browser_ops.values.urls import complete_url


def browse_url(url: str, flags: Flags, output: Output) -> None:
    _check_paths(url, flags.files)
    request = flags.request(complete_url(url))
    operation = submit(
        request, actor_id=flags.actor, run_id=flags.run, max_age=flags.max_age, inline=True
    )
    with on_signals(_interrupt, signal.SIGINT, signal.SIGTERM):
        result = perform_inline(operation)
    # Save before printing, because a closed pipe ends the command.
    missing = [
        kind for kind, path in flags.files.items() if not _save(operation, kind, path, output)
    ]
    if flags.json:
        chunks = {"chunks": flags.chunks_of(result)} if flags.chunks else {}
        output.json(result.to_dict() | chunks, indent=2)
    elif flags.chunks:
        for chunk in flags.chunks_of(result):
            output.json(chunk)
    elif not result.error and request.kind == "extract":
        output.json(result.data, indent=2)
    elif not result.error:
        output.text(result.data["markdown"])
    # After the text, where a person at a terminal will see them.
    for warning in result.warnings:
        output.warning(warning)
    if error := result.error:
        raise failure(error.code, f"{error.code}: {error.message}")
    # A capture's limit has a warning of its own, and --max-bytes does not raise it.
    if result.truncated and all(each.code != "CAPTURE_INCOMPLETE" for each in result.warnings):
        output.note("The result is truncated. --max-bytes allows a larger one.")
    if missing:
        raise CommandError(f"This kind of content has no {missing[0]}.", returncode=Exit.FAILED)


def _interrupt() -> None:
    raise KeyboardInterrupt


def _check_paths(url: str, files: dict[str, Path]) -> None:
    # os.path, because Path raises for a URL that is too long to be a file's name.
    if os.path.isfile(url):  # noqa: PTH113
        raise InvalidInput(
            f"{url} is a file. Write --urls before a list, or https:// before a site of that name."
        )
    for kind, path in files.items():
        if (path.is_dir() and kind != "download") or not path.parent.is_dir():
            raise InvalidInput(f"--{kind}: {path} is not a file in a folder that exists.")


def _save(operation: Operation, kind: str, path: Path, output: Output) -> bool:
    artifacts, is_folder = list(operation.artifacts.filter(kind=kind)), path.is_dir()
    if len(artifacts) > 1 and not is_folder:
        output.note(f"There are {len(artifacts)} files. Only a folder takes more than the first.")
    for artifact in artifacts if is_folder else artifacts[:1]:
        # The site chose the name, so it may not replace a file that is there.
        taken = {each.name for each in path.iterdir()} if is_folder else ()
        target = path / safe_name(artifact.name, taken=taken) if is_folder else path
        try:
            with artifact.file.open() as file:
                target.write_bytes(file.read())
        except OSError as error:
            raise InvalidInput(f"--{kind}: {target} cannot be written: {error.strerror}.") from None
        if is_folder:
            output.note(f"Saved {target}")
    return bool(artifacts)
