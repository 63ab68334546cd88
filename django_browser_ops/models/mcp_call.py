"""The table through which one web process cancels a tool call that another is serving."""

from django.db import models

from django_browser_ops.models.base import PrimaryModel


class McpCall(PrimaryModel):
    """A tool call over HTTP that has not replied yet. Deleting the row cancels the call.

    Attributes:
        digest: A digest of the actor, the MCP session and the request's id.
        created_at: When the call began.
    """

    id = models.BigAutoField(primary_key=True)
    digest = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"MCP call {self.pk}"
