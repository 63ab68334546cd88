import asyncio
import contextlib
import gc
import socket
from urllib.parse import urlsplit

import pytest

from django_browser_ops import SourcePolicy
from django_browser_ops.egress import connector
from django_browser_ops.egress.gate import Gate
from django_browser_ops.egress.socks import Reply
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.runtime import event_loop
from tests.support.site import Site

pytestmark = pytest.mark.usefixtures("names")

GREETING = b"\x05\x01\x00"


class Client:
    """Talks SOCKS5 to a gate, as the browser does."""

    def __init__(self, stack):
        self.gate = Gate()
        self._stack = stack
        self._port = urlsplit(event_loop.call(self.gate.listen())).port

    def open(self, max_bytes=10**7, **policy):
        self.switch = DeadMansSwitch(lease_until=clock() + 600)
        policy = SourcePolicy(allowed_networks=["127.0.0.1/32"], ports=None, **policy)
        self.gate.open(policy=policy, switch=self.switch, max_bytes=max_bytes)

    def close(self):
        async def close():
            self.gate.close()

        event_loop.call(close())

    def send(self, data):
        address = ("127.0.0.1", self._port)
        self.socket = self._stack.enter_context(socket.create_connection(address, 30))
        self.socket.sendall(data)

    def connect(self, host, port):
        """The gate's reply, or ``None`` if it hangs up."""
        with contextlib.suppress(ConnectionError):
            self.send(GREETING + bytes([5, 1, 0, 3, len(host)]) + host.encode() + port.to_bytes(2))
            if len(reply := self.receive(12)) == 12:
                return reply[3]
        return None

    def get(self, path):
        self.socket.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        return self.receive()

    def receive(self, size=-1):
        with contextlib.suppress(ConnectionError), self.socket.makefile("rb") as stream:
            return stream.read(size)
        return b""


@pytest.fixture
def client():
    with contextlib.ExitStack() as stack:
        yield (client := Client(stack))
        client.close()


def test_it_relays_and_counts_every_byte(client, site):
    site.serve("/", body := bytes(range(256)) * 12_000)
    client.open()
    assert client.connect(site.host, site.port) == Reply.CONNECTED
    assert (answer := client.get("/")).endswith(body)
    assert client.gate.connector.bytes_relayed == len(answer) + len("GET / HTTP/1.0\r\n\r\n")


def test_it_relays_nothing_before_it_is_opened(client, site):
    assert client.connect(site.host, site.port) is None
    assert site.connections == 0


def test_an_unlisted_name_is_never_looked_up(client, names):
    client.open(resource_hosts=["cdn.test"])
    assert client.connect("secret.elsewhere.test", 80) == Reply.REFUSED
    assert names.asked == []
    assert client.gate.refused == ["secret.elsewhere.test:80"]


def test_a_name_cannot_be_rebound(client, names, site):
    client.open()
    names["shop.test"] = [site.host]
    assert client.connect("shop.test", site.port) == Reply.CONNECTED
    names["shop.test"] = ["127.0.0.2"]
    assert client.connect("SHOP.test.", site.port) == Reply.CONNECTED
    assert names.asked == ["shop.test"]


def test_only_the_allowed_addresses_of_a_name_are_tried(client, names):
    client.open()
    with Site("127.0.0.2") as forbidden, socket.socket() as unheard:
        unheard.bind(("127.0.0.1", forbidden.port))
        names["mixed.test"] = [forbidden.host, "127.0.0.1"]
        assert client.connect("mixed.test", forbidden.port) == Reply.UNREACHABLE
        assert forbidden.connections == 0


def test_a_page_has_a_limit_of_hosts(client, names, monkeypatch):
    monkeypatch.setattr(connector, "MAX_HOSTS", 2)
    client.open()
    assert {client.connect(f"{name}.test", 80) for name in "abc"} == {Reply.UNREACHABLE}
    assert names.asked == ["a.test", "b.test"]


def test_no_byte_passes_over_the_budget(client, site):
    site.serve("/", "x" * 1_000_000)
    client.open(max_bytes=100_000)
    client.connect(site.host, site.port)
    assert len(client.get("/")) <= 100_000
    assert isinstance(client.switch.reason, BudgetExhausted)


def test_a_lapsed_lease_shuts_it_for_good(client, site):
    client.open()
    assert client.connect(site.host, site.port) == Reply.CONNECTED
    client.switch.renew(clock())

    assert client.get("/") == b""
    client.switch.renew(clock() + 600)
    client.open()
    assert client.connect(site.host, site.port) is None
    assert site.visits == []


def test_closing_cuts_connections_for_good(client, site):
    client.open()
    assert client.connect(site.host, site.port) == Reply.CONNECTED
    client.close()
    assert client.receive() == b""
    client.open()
    assert client.connect(site.host, site.port) is None


@pytest.mark.parametrize(
    "data",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        GREETING + b"\x05\x03\x00\x01\x7f\x00\x00\x01\x00\x00",
        GREETING + b"\x05\x01\x00\x03\x01\xff\x00\x50",
        GREETING + b"\x05\x01\x00\x03\x03a\x00b\x00\x50",
        GREETING + b"\x05\x01\x00\x03\x00\x00\x50",
    ],
    ids=["http", "udp", "not-text", "nul", "no-name"],
)
def test_it_hangs_up_on_anything_but_a_sound_connect(client, names, site, data):
    client.open()
    client.send(data)
    assert client.receive() in (b"", b"\x05\x00")
    assert names.asked == []
    assert client.connect(site.host, site.port) == Reply.CONNECTED


@pytest.mark.parametrize("turns", range(5))
def test_a_connection_that_arrives_as_the_gate_closes_is_not_left_open(turns):
    async def close_under_a_client():
        gate = Gate()
        port = int((await gate.listen()).rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as client:
            for _ in range(turns):
                await asyncio.sleep(0)
            gate.close()
            client.setblocking(False)
            with contextlib.suppress(ConnectionResetError):
                return await asyncio.wait_for(asyncio.get_running_loop().sock_recv(client, 1), 10)
            return b""

    assert asyncio.run(close_under_a_client()) == b""
    gc.collect()  # A leaked socket warns here, and warnings are errors.
