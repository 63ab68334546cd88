"""How pages write numbers and sums of money. Every reader that looks for a price uses this."""
