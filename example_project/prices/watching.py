"""Watch a product's price, and mail the buyer when it falls."""

from django_browser_ops import watch
from django_browser_ops.models import Watch

PRICE = {"type": "object", "properties": {"price": {"type": "number"}}, "required": ["price"]}


def watch_price(url: str, *, every: float) -> Watch:
    return watch(
        actor_id="demo",
        run_id="prices",
        url=url,
        schema=PRICE,
        every=every,
        when={"price": "falls"},
        notify=["mailto:buyer@example.com"],
    )
