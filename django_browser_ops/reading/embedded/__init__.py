"""Reads the structured data that a page embeds: JSON-LD, microdata and RDFa."""
