"""The price reader. ``amounts`` finds the money on a page, and ``price_reader`` picks the price."""
