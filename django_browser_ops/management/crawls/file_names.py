"""File names for URLs. Each is relative, and valid on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Mapping
from hashlib import sha256
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

MAX_NAME_BYTES = 80
MAX_FOLDERS = 8

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069/\\:*?"<>|]+|^[. ]+|[. ]+$')
_DEVICE = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?<=.)\.(x?html?|php|aspx?|jsp|md)$", re.IGNORECASE)


class FileNames:
    """Gives each URL a path of its own, such as ``example.com/docs/intro.md``.

    Args:
        suffix: How each name ends.
        given: The URLs of the paths that were given out before. Each keeps its path.
    """

    def __init__(self, suffix: str, given: Mapping[str, str] | None = None) -> None:
        given = given or {}
        self._suffix = suffix
        self._given = {url: path for path, url in given.items() if path.endswith(suffix)}
        self._taken = {path.casefold() for path in given}

    def path_of(self, url: str) -> PurePosixPath:
        if url in self._given:
            return PurePosixPath(self._given[url])
        parts = urlsplit(url)
        if parts.fragment.startswith(("/", "!")):  # A hash route is named as a path would be.
            route, _, query = parts.fragment.lstrip("!/").partition("?")
            query = "&".join(filter(None, [query, parts.query]))
            parts = parts._replace(path=f"{parts.path.rstrip('/')}/{route}", query=query)
        *folders, name = [parts.netloc, *map(unquote, parts.path.split("/")[1:] or [""])]
        folder = PurePosixPath(*map(self._folder_name, filter(None, folders[:MAX_FOLDERS])))
        stem = _PAGE_SUFFIX.sub("", name) or "index"
        stem = _safe("-".join(filter(None, [*folders[MAX_FOLDERS:], stem, unquote(parts.query)])))
        if not self._take(path := folder / f"{stem}{self._suffix}"):
            digest = sha256(url.encode()).hexdigest()[:12]
            self._take(path := folder / f"{stem}-{digest}{self._suffix}")
        return path

    def _folder_name(self, text: str) -> str:
        name = _safe(text)
        # It must not be the name of a file beside it.
        return f"{name}_" if name.lower().endswith(self._suffix) else name

    def _take(self, path: PurePosixPath) -> bool:
        # Some file systems ignore case.
        is_free = (key := str(path).casefold()) not in self._taken
        self._taken.add(key)
        return is_free


def _safe(text: str) -> str:
    short = unicodedata.normalize("NFC", text).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    name = _UNSAFE.sub("_", short)
    return f"_{name}" if _DEVICE.match(name) else name
