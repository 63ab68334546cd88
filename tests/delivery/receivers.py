from standardwebhooks import Webhook

from django_browser_ops import enqueue

SECRET = "whsec_" + "a2V5" * 8
OWNER = {"actor_id": "user:1", "run_id": "run:1"}
MAIL = "mailto:owner@example.com"


def asked(url, call=enqueue, **arguments):
    return call(**OWNER | {"kind": "inspect", "url": url, "render": "never"} | arguments)


def posts(site):
    return [visit for visit in site.visits if visit.method == "POST"]


def verified(site):
    """The payload of each webhook that the site got, checked by the specification's library."""
    return [Webhook(SECRET).verify(visit.body, visit.headers) for visit in posts(site)]
