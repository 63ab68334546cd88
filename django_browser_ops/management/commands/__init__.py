"""The commands ``browse``, ``browserops``, ``runbrowsermcp`` and ``runbrowserworker``."""
