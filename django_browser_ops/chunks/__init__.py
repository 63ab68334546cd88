"""Splits a result's markdown into chunks, for a search index or a model."""

from django_browser_ops.chunks.chunking import PAGE_ANCHOR, Chunk, chunks_of

__all__ = ["PAGE_ANCHOR", "Chunk", "chunks_of"]
