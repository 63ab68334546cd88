"""Lists the actions that a page offers, and identifies the target of an action."""
