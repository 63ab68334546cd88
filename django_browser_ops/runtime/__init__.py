"""What exists only while an operation runs: the context, the leased operation, the event loop."""
