import re

from django.db import models


class Passage(models.Model):
    """A section of a page that the crawl read."""

    title = models.TextField()
    text = models.TextField()
    link = models.TextField()

    def __str__(self) -> str:
        return self.title

    @property
    def excerpt(self) -> str:
        """The text, which is Markdown, without its heading and the addresses of its links."""
        body = re.sub(r"\A#+ .*", "", self.text)
        return re.sub(r"\[([^][]*)\]\([^()]*\)", r"\1", body).strip()
