"""A runner reads a round from standard input, and answers with one line of JSON."""

import asyncio
import json
import os
import sys
import time
from functools import partial

CONCURRENCY = int(os.environ.get("BENCHMARK_CONCURRENCY", 1))
PROCESSES = int(os.environ.get("BENCHMARK_PROCESSES", 1))
EXECUTABLE = os.environ.get("BENCHMARK_EXECUTABLE")
ANSWER = "answer:"


async def serve(read):
    """``await read(url, selector)`` must return the page's text."""
    await serve_rounds(partial(_round, read))


async def serve_rounds(run):
    """``await run(pages, selector)`` must return the round's times and wrong answers."""
    print(f"{ANSWER}null", flush=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        print(ANSWER + json.dumps(await run(**json.loads(line))), flush=True)


async def _round(read, pages, selector):
    waiting, seconds, wrong = iter(pages), [], []

    async def work():
        for url, expected in waiting:
            started = time.perf_counter()
            text = await read(url, selector)
            seconds.append(time.perf_counter() - started)
            if not all(phrase in text for phrase in expected):
                wrong.append(text[:200])

    started = time.perf_counter()
    await asyncio.gather(*(work() for _ in range(CONCURRENCY)))
    return {"wall": time.perf_counter() - started, "seconds": seconds, "wrong": wrong}
