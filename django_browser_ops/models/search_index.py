"""The tables of the search index. Their rows are deleted with the results that they come from."""

from django.db import models

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.fields import DatabaseClockField


class PageIndex(PrimaryModel):
    """What a search needs of one result. Crawls that share the result share this too.

    Attributes:
        operation: The operation that read the page.
        passages: The JSON of the page's passages, in UTF-8 and compressed with zlib.
        language: The name of the stemmer that its words went through.
        stems: A line for each stem, with the number of a passage for each time that it counts.
        lengths: How many words each passage has, with a space between.
        embedded_by: The digest of the model that made ``vectors``, or empty if none has.
        vectors: The passages' vectors, one after the other, as signed bytes.
    """

    operation = models.OneToOneField(
        "Operation", models.CASCADE, primary_key=True, related_name="search_index"
    )
    passages = models.BinaryField()
    language = models.CharField(max_length=32)
    stems = models.TextField()
    lengths = models.TextField()
    embedded_by = models.CharField(max_length=64, blank=True)
    vectors = models.BinaryField(default=b"")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"search index of {self.pk}"


class EmbeddedPassage(PrimaryModel):
    """Where the vector of a text is, so that no other page has that text embedded again.

    Attributes:
        page: The page whose ``vectors`` hold it.
        number: The passage's place in that page, from 0.
        digest: A digest of the model and the text.
    """

    page = models.ForeignKey(PageIndex, models.CASCADE, related_name="embedded")
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=32)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["digest"], name="browser_ops_passage_digest")]

    def __str__(self) -> str:
        return f"passage {self.number}"


class IndexTask(PrimaryModel):
    """A request that a worker index the pages of one crawl, or the page of one operation.

    Attributes:
        crawl: The crawl, or ``None``.
        operation: The operation, or ``None``.
        due_at: When a worker may next take it, or ``None`` once it is done.
    """

    crawl = models.OneToOneField("Crawl", models.CASCADE, null=True, related_name="index_task")
    operation = models.OneToOneField(
        "Operation", models.CASCADE, null=True, related_name="index_task"
    )
    due_at = DatabaseClockField(null=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["due_at"], name="browser_ops_index_due")]

    def __str__(self) -> str:
        return f"indexing of {self.crawl_id or self.operation_id}"
