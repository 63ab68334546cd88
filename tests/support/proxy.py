"""A proxy on loopback that speaks HTTP's CONNECT and SOCKS5, and connects only to loopback."""

import base64
import contextlib
import ipaddress
import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer


class ProxyServer(ThreadingTCPServer):
    """``tunnels`` has the host and port of each tunnel that was asked for."""

    daemon_threads = True

    def __init__(self, credentials="", tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.credentials = credentials.encode()
        self.tunnels = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.shutdown()
        self.server_close()

    def url(self, scheme="http", credentials=None):
        given = self.credentials.decode() if credentials is None else credentials
        return f"{scheme}://{given and given + '@'}127.0.0.1:{self.server_address[1]}"


class _Handler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with contextlib.suppress(OSError):
            self.socks() if self.rfile.read(1) == b"\x05" else self.http()

    def http(self):
        host, _, port = self.rfile.readline().split()[1].decode().rpartition(":")
        head = b"".join(iter(self.rfile.readline, b"\r\n"))
        if base64.b64encode(self.server.credentials) not in head:
            self.wfile.write(b"HTTP/1.1 407 Not " + head.replace(b"\r\n", b" ") + b"\r\n\r\n")
        else:
            self.tunnel(host, int(port), b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 502 No\r\n\r\n")

    def socks(self):
        self.field()
        self.wfile.write(b"\x05\x02" if self.server.credentials else b"\x05\x00")
        if self.server.credentials:
            self.rfile.read(1)
            is_wrong = self.field() + b":" + self.field() != self.server.credentials
            self.wfile.write(bytes([1, is_wrong]))
            if is_wrong:
                return
        request, rest = self.rfile.read(10), b"\x00\x01" + bytes(6)
        host, port = socket.inet_ntoa(request[4:8]), int.from_bytes(request[8:])
        self.tunnel(host, port, b"\x05\x00" + rest, b"\x05\x05" + rest)

    def field(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def tunnel(self, host, port, opened, failed):
        self.server.tunnels.append((host, port))
        with socket.socket() as site:
            if not ipaddress.ip_address(host).is_loopback or site.connect_ex((host, port)):
                self.wfile.write(failed)
                return
            self.wfile.write(opened)
            other = {site: self.request, self.request: site}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65_536):
                other[ready].sendall(data)
