"""Chromium through Playwright: one warm browser, and a fresh context for each operation."""
