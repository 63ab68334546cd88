"""Find the next page of a listing, and join the pages that share one URL."""

from django_browser_ops.reading.next_page.buttons import Button, next_button
from django_browser_ops.reading.next_page.choosing import next_page
from django_browser_ops.reading.next_page.joining import JoinedPages

__all__ = ["Button", "JoinedPages", "next_button", "next_page"]
