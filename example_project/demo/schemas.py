"""What the demo extracts: once told where to look, and once only what to find."""

PRODUCT_LIST = {
    "type": "object",
    "required": ["products"],
    "properties": {
        "products": {
            "type": "array",
            "x-selector": ".product",
            "items": {
                "type": "object",
                "required": ["name", "price", "origin"],
                "properties": {
                    "name": {"type": "string", "x-selector": ".name"},
                    "price": {"type": "number", "x-selector": ".price"},
                    "origin": {"type": "string", "x-selector": ".origin"},
                },
            },
        }
    },
}

PLAIN_PRODUCT = {
    "type": "object",
    "required": ["name", "price"],
    "properties": {
        "name": {"type": "string"},
        "price": {"type": "number"},
        "currency": {"type": "string"},
        "in_stock": {"type": "boolean"},
        "description": {"type": "string"},
        "image": {"type": "string"},
    },
}
