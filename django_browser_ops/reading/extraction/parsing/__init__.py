"""Parses a piece of text as a typed value: a number, a date, a boolean or a stock status."""
