"""Turns PDFs and office files into HTML, so that they are read as pages are.

Each format has a module with ``read(content, limits) -> Document``. It raises
``UnsupportedContent`` for a file that it cannot read, fetches nothing, and runs nothing that the
file holds. An untrusted file may hang or crash a parser, so it is called in a reader process.
"""
