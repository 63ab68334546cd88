"""Reads a PDF's text in a separate process, since an untrusted file may hang or crash a parser."""

import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable

from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.reading.interpreter import python_executable
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.hyphenation import join_hyphenated

MAX_PAGES = 2_000
MAX_CHARACTERS = 10_000_000
MAX_MEMORY_BYTES = 2 * 2**30
MAX_CPU_SECONDS = 120


def read_pdf(content: bytes, *, url: str, check: Callable[[], None]) -> Snapshot:
    """Return a snapshot of a PDF's text. ``check`` is called meanwhile, and may raise to stop."""
    with tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        output = _run_reader(file.fileno(), check)
    try:
        found = json.loads(output)
    except ValueError:
        raise UnsupportedContent("The PDF is damaged, or needs a password.") from None
    if not found["text"]:
        raise UnsupportedContent("The PDF has no text. It may be a scan.")
    snapshot = Snapshot.from_text(found["text"], url=url, title=found["title"])
    snapshot.truncated |= found["truncated"]
    return snapshot


def _run_reader(file: int, check: Callable[[], None]) -> bytes:
    with subprocess.Popen(
        [python_executable(), "-P", "-m", __name__],
        env={"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=file,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as reader:
        try:
            while True:
                check()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return reader.communicate(timeout=0.05)[0]
        finally:
            reader.kill()


def _main() -> None:
    import pypdfium2

    with contextlib.suppress(ValueError):  # The process may have lower limits already.
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    pages: list[str] = []
    size = 0
    while len(pages) < min(len(document), MAX_PAGES) and size < MAX_CHARACTERS:
        pages.append(document[len(pages)].get_textpage().get_text_bounded().strip())
        size += len(pages[-1])
    found = {
        "title": document.get_metadata_value("Title"),
        "text": join_hyphenated("\n\n".join(filter(None, pages)).replace("\r\n", "\n")),
        "truncated": len(pages) < len(document),
    }
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    _main()
