"""The list of the files that ``crawl`` has written to a folder, so that it can update them."""

import json
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.text import parse_uuid

NAME = ".crawl-files"


class Entry(NamedTuple):
    """A file that was written.

    Attributes:
        url: Its page.
        digest: A digest of what was written. A file that differs is no longer the crawl's.
        series: Names the crawls that follow one another. Several sites may share a folder.
        is_known: Whether the series' last crawl knows the page, and so the next can miss it.
    """

    url: str
    digest: str
    series: str
    is_known: bool = True


class Manifest:
    """A folder's list.

    Attributes:
        crawls: The id of the last ended crawl of each series.
        files: The entries, by their paths within the folder.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self.crawls: dict[str, str] = {}
        self.files: dict[str, Entry] = {}
        try:
            stored = json.loads(self._path.read_bytes())
            self.crawls = {name: str(parse_uuid("id", pk)) for name, pk in stored["crawls"].items()}
            self.files = {path: Entry(*values) for path, values in stored["files"].items()}
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError, AttributeError, InvalidInput):
            raise InvalidInput(
                f"--out: {self._path} cannot be read. If you delete it, the pages are written "
                "anew, and the files of those that are gone stay."
            ) from None

    def save(self) -> None:
        (draft := self._path.with_name(f"{NAME}-new")).unlink(missing_ok=True)
        with draft.open("x") as file:
            json.dump({"crawls": self.crawls, "files": self.files}, file)
        draft.replace(self._path)


def digest_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]
