"""A scrape by Firecrawl's client over HTTP, against ``enqueue`` and ``wait`` of the same page."""

import argparse
import contextlib
import statistics
import subprocess
import sys
import time

import psutil
from firecrawl import Firecrawl

from tests.benchmarks.deployment import deployment, running_worker
from tests.support.ports import free_port
from tests.support.site import Site
from tests.support.waiting import until

PAGE = "<title>Tea</title><main><h1>Tea</h1>" + "<p>Order of tea, paid and sent.</p>" * 100
SERVER = """
from django.conf import settings
from django.core.servers.basehttp import run
from django.core.wsgi import get_wsgi_application
settings.ROOT_URLCONF, settings.ALLOWED_HOSTS = "django_browser_ops.urls", ["127.0.0.1"]
run("127.0.0.1", {port}, get_wsgi_application(), threading=True)
"""


@contextlib.contextmanager
def web_server():
    """Run Django's own server in a process of its own, and give its URL."""
    port = free_port()
    with subprocess.Popen([sys.executable, "-c", SERVER.format(port=port)]) as server:
        try:
            until(psutil.Process(server.pid).net_connections, 60)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def milliseconds(read):
    started = time.perf_counter()
    assert "Order of tea" in read()
    return 1000 * (time.perf_counter() - started)


def compare(client, url, render, reads):
    """Return a table's row. The two ways take turns, so that drift cancels."""
    from django_browser_ops import enqueue

    def in_python():
        arguments = {"kind": "inspect", "url": url, "content": "main", "render": render}
        return enqueue(actor_id="a", run_id="r", **arguments).wait().data["markdown"]

    def over_http():
        return client.scrape(url, max_age=0, fast_mode=render == "auto").markdown

    pairs = [(milliseconds(in_python), milliseconds(over_http)) for _ in range(3 + reads)][3:]
    direct, remote = map(statistics.median, zip(*pairs, strict=True))
    return f"| {render} | {direct:.0f} | {remote:.0f} | {remote / direct:.2f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reads", type=int, default=40)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    print("| `render` | ms in Python | Over HTTP | Ratio |\n" + "| --- " * 4 + "|")
    with (
        deployment(postgresql=options.postgresql),
        Site() as site,
        running_worker(),
        web_server() as api_url,
    ):
        from django_browser_ops import create_api_key

        client = Firecrawl(api_key=create_api_key(actor_id="a"), api_url=api_url)
        for render in ("browser", "auto"):
            print(compare(client, site.serve("/", PAGE), render, options.reads), flush=True)


if __name__ == "__main__":
    main()
