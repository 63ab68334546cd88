"""The only code that changes the state of an operation."""
