"""Recognises what a site shows in place of a page: a challenge, a sign-in form, or nothing."""

from django_browser_ops.reading.obstacles.challenges import is_bot_challenge
from django_browser_ops.reading.obstacles.empty_pages import is_empty
from django_browser_ops.reading.obstacles.sign_in_walls import is_sign_in_wall

__all__ = ["is_bot_challenge", "is_empty", "is_sign_in_wall"]
