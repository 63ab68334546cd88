"""Recognises what a site shows in place of a page: a bot challenge, or nothing at all."""

from django_browser_ops.reading.obstacles.challenges import is_bot_challenge
from django_browser_ops.reading.obstacles.empty_pages import is_empty

__all__ = ["is_bot_challenge", "is_empty"]
