"""The parts of ``manage.py browse``."""
