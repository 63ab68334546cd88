"""The parts of ``manage.py crawl``."""
