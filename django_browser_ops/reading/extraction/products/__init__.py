"""Reads what a shop says of its main product: the chosen variant, the SKU and the stock."""
