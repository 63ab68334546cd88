"""Asking a language model, and believing only what the page bears out."""
