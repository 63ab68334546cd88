"""The usual recipe: stock RQ workers, and a job that launches a browser."""

import asyncio
import contextlib
import subprocess
import sys

from playwright.sync_api import sync_playwright
from rq import Queue

from tests.benchmarks.speed.runners.protocol import CONCURRENCY, EXECUTABLE, serve
from tests.support.servers import HOST, Redis


def job(url, selector):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=EXECUTABLE).new_page()
        page.goto(url)
        page.wait_for_selector(selector)
        return page.inner_text("body")


def main():
    def read(url, selector):
        queued = queue.enqueue(f"{__spec__.name}.job", url, selector)
        return queued.latest_result(timeout=120).return_value or ""

    with Redis() as redis, contextlib.ExitStack() as workers:
        queue = Queue(connection=redis.client())
        command = [
            sys.executable,
            "-m",
            "rq.cli",
            "worker",
            "-q",
            "-u",
            f"redis://{HOST}:{redis.port}",
        ]
        for _ in range(CONCURRENCY):
            # Asked to stop just as a job ends, a worker may first wait minutes for the next.
            workers.callback(workers.enter_context(subprocess.Popen(command)).kill)
        asyncio.run(serve(lambda *arguments: asyncio.to_thread(read, *arguments)))


if __name__ == "__main__":
    main()
