"""From a piece of text to a typed value: a number, a date, a boolean, a stock status."""
