"""The parts of ``manage.py watch``."""
