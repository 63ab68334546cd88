"""Find the next page of a listing."""

from django_browser_ops.reading.next_page.choosing import next_page

__all__ = ["next_page"]
