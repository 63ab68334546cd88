"""One leased request in, one ``Result`` out. ``kinds`` has a handler for each kind of operation."""
