"""Renders the visible content of a page as markdown."""

from django_browser_ops.reading.markdown.renderer import render_markdown

__all__ = ["render_markdown"]
