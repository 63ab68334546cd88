"""Reading a page without a browser: ``render="never"``, and the first half of ``"auto"``."""
