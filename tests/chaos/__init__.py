"""A seeded run of real workers under faults: ``python -m tests.chaos``."""
