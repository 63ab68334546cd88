"""What format 2 added: crawls, watches, logins and standing approvals, in its released names."""

from django_browser_ops import Action, Context, Login, Secret
from django_browser_ops.backends import FakeBackend, FakePage

SECRET_KEY = "the key of the stored sample"
URL = "https://shop.test/"
OWNER = {"actor_id": "user:1", "run_id": "run:1"}
PRICE = {"type": "object", "properties": {"price": {"type": "string", "x-selector": "b"}}}
STEPS = [Action("fill", "[name=note]", ["Ring twice"]), Action("click", "button")]
OPEN_STEPS = [Action("fill", "[name=note]", ["For {{param:who}}"]), Action("click", "button")]
LOGIN = Login(
    url=f"{URL}sign-in",
    steps=[Action("fill", "[name=password]", ["{{secret:password}}"]), Action("click", "button")],
    signed_in="nav",
)

CALLS = {
    "signed in": {"kind": "inspect", "url": f"{URL}basket", "login": "shop"},
    "waiting": {"kind": "extract", "url": f"{URL}stool", "schema": PRICE, "actor_id": "user:2"},
}
CRAWLS = {
    "default render": {"url": URL, "delay": 0},
    "listed": {"urls": [f"{URL}stool"], "schema": PRICE, "render": "browser", "robots": False},
    "unfinished": {"url": URL, "delay": 0, "max_pages": 10},
}
WATCHES = {
    "text": {"url": f"{URL}stool", "every": 3600, "delay": 0},
    "data": {"url": f"{URL}stool", "every": 3600, "delay": 0, "schema": PRICE},
}
PROPOSALS = {
    "pending": {},
    "approved": {"login": "shop"},
    "used": {"max_total": ("25.00", "USD")},
    "revoked": {},
    "standing": {"actions": OPEN_STEPS, "uses": 5, "max_total": ("25.00", "USD")},
    "used up": {"actions": OPEN_STEPS, "uses": 1},
    "last use waits": {"actions": OPEN_STEPS, "uses": 1},
    "not previewed": {},
}

PAGES = {
    URL: "<title>Shop</title><h1>Shop</h1><a href=/stool>Stool</a> <a href=/gone>Bench</a>",
    f"{URL}stool": "<title>Stool</title><h1>Ash stool</h1><b>$20.00</b>",
    f"{URL}sign-in": "<form method=post action=/basket><input name=password><button>Go</button>",
    f"{URL}basket": "<nav>Ada</nav><form method=post action=/order><p>Total: $20.00</p>"
    "<label>Note <input name=note></label><button>Buy</button></form>",
    f"{URL}order": "<nav>Ada</nav><h1>Thank you</h1>",
}


def new_backend(pages):
    return FakeBackend(
        web=lambda url, _: FakePage(pages.get(url, ""), 200 if url in pages else 404)
    )


backend = new_backend(PAGES)


def arguments(calls, key):
    return OWNER | {"idempotency_key": key} | calls[key]


def proposal(key):
    return {"url": f"{URL}basket", "actions": STEPS} | arguments(PROPOSALS, key)


def use(who):
    return {"actor_id": "user:1", "params": {"who": who}, "idempotency_key": f"for {who}"}


def context(*, actor_id, run_id):
    signing_in = {"logins": {"shop": LOGIN}, "secrets": {"password": Secret("sesame-42", [URL])}}
    return Context(actor_id=actor_id, run_id=run_id, backend=backend, **signing_in)
