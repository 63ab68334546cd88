"""Immutable values that every other part passes around. No I/O and no Django."""
