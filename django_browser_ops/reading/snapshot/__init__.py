"""The snapshot of a page, which every reader works on, and the ways to build one."""

from django_browser_ops.reading.snapshot.from_browser import SerializedFrame
from django_browser_ops.reading.snapshot.snapshot import MAX_CHARS, MAX_NODES, Layout, Snapshot
from django_browser_ops.reading.snapshot.tree import Element

__all__ = ["MAX_CHARS", "MAX_NODES", "Element", "Layout", "SerializedFrame", "Snapshot"]
