"""Pages and schemas that the tests of watches share."""

ROWS = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {"name": {"type": "string"}, "price": {"type": "number"}},
    },
}


def table(**prices):
    rows = "".join(f"<tr><td>{name}<td>{price}" for name, price in prices.items())
    return f"<table><tr><th>Name<th>Price{rows}</table>"
