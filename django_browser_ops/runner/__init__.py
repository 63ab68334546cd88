"""Takes one operation from reserved to closed: its context, lease, engine and recovery."""
