from django.db import models


class Passage(models.Model):
    """A section of a page that the crawl read."""

    title = models.TextField()
    text = models.TextField()
    link = models.TextField()

    def __str__(self) -> str:
        return self.title
