"""Notices: storing each with its cause, and sending it as a mail or a webhook."""
