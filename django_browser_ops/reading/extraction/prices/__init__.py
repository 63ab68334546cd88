"""The price reader: the sums of money on a page, and which of them is the product's price."""
