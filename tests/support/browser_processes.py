"""Killing one part of a browser that a test has started."""

import contextlib

import psutil

from django_browser_ops.backends.playwright.chromium import is_alive
from tests.support.waiting import until

NETWORK_SERVICE = "network.mojom.NetworkService"


def kill_part(chromium, argument):
    """Kill the browser's processes that have this argument, and wait until they are dead."""
    victims = []
    for process in chromium.processes():
        with contextlib.suppress(psutil.NoSuchProcess):
            if argument in " ".join(process.cmdline()):
                process.kill()
                victims.append(process)
    assert victims
    until(lambda: not any(map(is_alive, victims)))
