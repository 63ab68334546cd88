"""Crawls and watches. They decide which operations exist, and the runner performs them."""
