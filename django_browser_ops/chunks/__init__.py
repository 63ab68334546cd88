"""Splits a result's markdown into chunks, for a search index or a model."""

from django_browser_ops.chunks.chunking import Chunk, chunks_of

__all__ = ["Chunk", "chunks_of"]
