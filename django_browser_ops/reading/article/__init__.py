"""Find a page's main content, with a small classifier and a few rules of structure."""

from django_browser_ops.reading.article.content import MainContent, main_content

__all__ = ["MainContent", "main_content"]
