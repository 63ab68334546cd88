"""Turns a snapshot of a page into markdown, data and evidence."""
