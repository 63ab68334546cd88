"""A checkout over two pages, behind the shop's login, for a person to approve."""

from django_browser_ops import Action, propose
from django_browser_ops.models import Approval

ACTOR = USERNAME = "buyer"


def propose_checkout(url: str, *, port: int) -> Approval:
    return propose(
        actor_id=ACTOR,
        run_id=f"port:{port}",
        url=url,
        login="shop",
        actions=[
            Action("fill", "[name=address]", ["1 Orchard Lane"]),
            Action("click", "form button"),
            Action("fill", "[name=gift_card]", ["{{secret:gift_card}}"], expect="Gift card"),
            Action("click", "form button", expect="Place order"),
        ],
        max_total=("15.00", "USD"),
        confirmed_by="table.orders",
    )
