"""Find a page's article, or else its main region."""

from django_browser_ops.reading.article.content import MainContent, main_content

__all__ = ["MainContent", "main_content"]
