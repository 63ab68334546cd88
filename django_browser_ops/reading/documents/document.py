"""What the reader of a format is given, and what it returns."""

from dataclasses import dataclass, field

from django_browser_ops.reading.snapshot import MAX_NODES


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """How much of a file is read. A reader stops at the first of these, and says so."""

    pages: int = 2_000
    """Pages, sheets or slides."""
    characters: int = 10_000_000
    nodes: int = MAX_NODES
    """Elements and runs of text in the HTML. A snapshot holds no more."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A file's content.

    Attributes:
        html: What a page's ``<body>`` would hold, with the file's text escaped.
        title: The title that the file states, as text.
        warnings: A sentence for each thing that was left out.
        truncated: Whether content was left out.
    """

    html: str = field(repr=False)
    title: str = ""
    warnings: tuple[str, ...] = ()
    truncated: bool = False
