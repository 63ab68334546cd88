"""Markdown of what a person sees."""

from django_browser_ops.reading.markdown.renderer import render_markdown

__all__ = ["render_markdown"]
