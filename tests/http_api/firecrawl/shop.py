"""The pages that these tests read."""

SHOP = "https://shop.example"
PRICE = {"type": "object", "properties": {"price": {"type": "number", "x-selector": ".price"}}}


def page(title, *paths):
    links = "".join(f'<a href="{path}">See</a> ' for path in paths)
    return (
        f'<html lang="en"><title>{title}</title><meta name="description" content="On {title}">'
        f'<nav><a href="/">Menu</a></nav><main><h1>{title}</h1><p class="price">12.50</p>'
        f"<p>{f'All there is to know of {title}. ' * 12}{links}</p></main>"
        "<script>let hidden</script>"
    )


def paths_of(documents):
    return sorted(each.metadata.source_url.removeprefix(SHOP) for each in documents)
