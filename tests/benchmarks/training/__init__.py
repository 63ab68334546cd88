"""Trains the classifier behind ``content="main"``."""
