"""Fill a schema from a page, with evidence for each value."""
