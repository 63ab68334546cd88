"""Our speed beside that of other ways to drive a browser."""
