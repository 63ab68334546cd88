"""A small manual to search."""

OWNER = {"actor_id": "user:1", "run_id": "run:1"}
URL = "https://docs.test/"
PAGES = {
    URL: "<title>Kettles</title><p>Read on: <a href=care>one</a>, <a href=money>two</a>.</p>",
    f"{URL}care": "<title>Care</title><h2 id=scale>Limescale</h2><p>Boil vinegar in it.</p>"
    "<h2 id=wash>Washing</h2><p>Never use a dishwasher &lt;b&gt;, says the café.</p>",
    f"{URL}money": "<title>Orders</title><h2 id=refund>Refunds</h2><p>We repay the price.</p>",
}
IN_OTHER_WORDS = "Can I have my cash reimbursed?"


def urls(passages):
    return [each.url.removeprefix(URL) for each in passages]
