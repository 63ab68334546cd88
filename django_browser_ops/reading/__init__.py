"""From a snapshot of a rendered page to markdown, data and evidence."""
