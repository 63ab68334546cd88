"""The process behind ``manage.py runbrowserworker``."""
