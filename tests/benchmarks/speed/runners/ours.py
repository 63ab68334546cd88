"""This app, from ``enqueue`` to the stored result, with the worker in a process of its own."""

import asyncio
import math
import sys

from tests.benchmarks.deployment import deployment, running_worker
from tests.benchmarks.speed.runners.protocol import CONCURRENCY, EXECUTABLE, PROCESSES, serve

RENDER = {"render": "never"} if "--no-browser" in sys.argv else {}


def read(url, selector):
    from django_browser_ops import enqueue

    wait_for = None if "--no-wait-for" in sys.argv else selector
    request = {"actor_id": "a", "run_id": "r", "kind": "inspect", "url": url, "wait_for": wait_for}
    result = enqueue(**request, **RENDER).wait()
    return result.data["markdown"] if result.status == "ok" else str(result.error)


with (
    deployment(postgresql="--postgresql" in sys.argv, BROWSER_EXECUTABLE=EXECUTABLE),
    running_worker(math.ceil(CONCURRENCY / PROCESSES), processes=PROCESSES),
):
    asyncio.run(serve(lambda *arguments: asyncio.to_thread(read, *arguments)))
