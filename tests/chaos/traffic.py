"""The host application: it enqueues one operation for each page of the site."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from django_browser_ops import Budget, enqueue
from django_browser_ops.db.transactions import DATABASE_TROUBLE

# One leaked slot stops the first actor for good.
SLOTS = {"user:1": 1, "user:2": 2, "user:3": 4, "user:4": 4, "user:5": 8}
STATIC, SCRIPTED = "<p>{}</p>", "<body><script>document.body.append('{}')</script>"
# With "auto", a scripted page is fetched and then handed to a browser.
WAYS = [("browser", STATIC), ("never", STATIC), ("auto", STATIC), ("auto", SCRIPTED)]
FETCH_SHARE = 0.99
"""In a wide run, this share is fetched, and every operation has the default slots."""
WIDE_BATCH = 50
"""In a wide run, this many are enqueued in one transaction."""


def path_of(number):
    return f"/pages/{number}"


def text_of(number):
    return f"This is page {number} and no other."


class Traffic:
    """Enqueues from a thread, so through the faults too, until it has reached ``allowed``."""

    def __init__(self, site, *, operations, seed, wide):
        self._wide = wide
        self.allowed = 0
        self._site = site
        self._operations = operations
        self._rng = random.Random(seed)
        self._stopping = threading.Event()
        self._thread = ThreadPoolExecutor(1)

    def __enter__(self):
        self._sending = self._thread.submit(self._send_all)
        return self

    def __exit__(self, *exc_info):
        self._stopping.set()
        self._thread.shutdown()
        self._sending.result()

    def _send_all(self):
        try:
            size = WIDE_BATCH if self._wide else 1
            for first in range(0, self._operations, size):
                numbers = range(first, min(first + size, self._operations))
                pause = 0 if self._wide else self._rng.uniform(0, 0.1)
                self._send({number: self._request(number) for number in numbers}, pause)
        finally:
            connection.close()

    def _request(self, number):
        delay = self._rng.choices([0, 0.3, 1.5], weights=[5, 4, 1])[0]
        is_plain = self._wide and self._rng.random() < FETCH_SHARE
        render, page = ("never", STATIC) if is_plain else self._rng.choice(WAYS)
        delay = delay / 10 if is_plain else delay
        url = self._site.serve(path_of(number), page.format(text_of(number)), delay=delay)
        actor_id = self._rng.choices(list(SLOTS), weights=SLOTS.values())[0]
        budget = Budget() if self._wide else Budget(max_concurrent=SLOTS[actor_id])
        return {"url": url, "render": render, "actor_id": actor_id, "budget": budget}

    def _send(self, requests, pause):
        """A commit that was cut off may have counted. The key makes it safe to ask again."""
        while not self._stopping.wait(pause):
            pause = 0.05
            if min(requests) < self.allowed:
                try:
                    with transaction.atomic():
                        for number, request in requests.items():
                            key = str(number)
                            enqueue(run_id="chaos", kind="inspect", idempotency_key=key, **request)
                    return
                except DATABASE_TROUBLE:
                    connection.close()
