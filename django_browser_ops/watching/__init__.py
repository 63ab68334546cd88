"""Watches: starting their checks, judging what each one read, and recording the changes."""
