"""Ports for the servers that tests start.

Left to the system, two servers on different addresses can get the same port, and a new server can
get one that a browser still calls. A policy's ``ports``, or a count of connections, then misleads.
"""

import contextlib
import itertools
import random
import socket

# Below the range from which the system gives ports to gates and to outgoing connections.
PORTS = range(20_000, 30_000)

# Shuffled, so that test runs side by side do not race for each port.
_turns = itertools.cycle(random.SystemRandom().sample(PORTS, len(PORTS)))


def free_port():
    """A port that is free on every address, and comes up again only after all the others."""
    for port in itertools.islice(_turns, len(PORTS)):
        with contextlib.suppress(OSError), socket.socket() as probe:
            probe.bind(("", port))
            return port
    raise OSError(f"No port in {PORTS} is free.")
