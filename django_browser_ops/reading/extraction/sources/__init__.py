"""The places in a page where a value may stand. ``order`` says which is asked first."""
