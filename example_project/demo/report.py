"""The demo's results as lines of text."""

from collections.abc import Iterator
from textwrap import indent
from typing import Any

from django_browser_ops import Result


def describe_page(result: Result) -> Iterator[str]:
    page: Any = result.data
    yield f"Title: {page['title']}"
    yield "\nMarkdown:"
    yield indent(page["markdown"], "  ")
    yield "\nLinks:"
    for link in page["links"]:
        yield f"  {link['text']:<12} {link['url']}"
    yield "\nActions:"
    for action in page["actions"]:
        yield f"  {action['description']}  ({action['method']} {action['selector']})"


def describe_products(result: Result) -> Iterator[str]:
    data: Any = result.data
    yield f"{'Name':<18}{'Price':>6}  {'Origin':<25}Evidence for the price"
    for index, product in enumerate(data["products"]):
        quote = result.evidence[f"/products/{index}/price"]["quote"]
        yield f'{product["name"]:<18}{product["price"]:>6.2f}  {product["origin"]:<25}"{quote}"'
