"""A site that speaks HTTP/2, and takes WebSockets within it (RFC 8441)."""

import contextlib
import socketserver
import ssl
import threading

from h2 import config, connection, events, settings

from tests.support.ports import free_port


class Http2Site(socketserver.ThreadingTCPServer):
    """Serves ``pages``, and notes each short message that a socket is sent."""

    daemon_threads = True

    def __init__(self, pem, pages):
        super().__init__(("127.0.0.1", free_port()), _Handler)
        self.url = f"https://127.0.0.1:{self.server_address[1]}/"
        self.pages, self.sockets, self.messages = pages, 0, []
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(pem)
        self.tls.set_alpn_protocols(["h2"])
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exc_info):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        h2 = connection.H2Connection(config.H2Configuration(False, header_encoding="utf-8"))
        offers = {settings.SettingCodes.ENABLE_CONNECT_PROTOCOL: 1}
        h2.local_settings = settings.Settings(client=False, initial_values=offers)
        h2.initiate_connection()
        with contextlib.suppress(OSError), self.server.tls.wrap_socket(self.request, True) as line:
            while received := line.recv(65_536):
                for event in h2.receive_data(received):
                    self._answer(h2, event)
                line.sendall(h2.data_to_send())

    def _answer(self, h2, event):
        if isinstance(event, events.RequestReceived):
            asked = dict(event.headers)
            kind = "text/javascript" if asked[":path"].endswith(".js") else "text/html"
            h2.send_headers(event.stream_id, [(":status", "200"), ("content-type", kind)])
            if asked[":method"] == "CONNECT":
                self.server.sockets += 1
            else:
                body = self.server.pages.get(asked[":path"], "").encode()
                h2.send_data(event.stream_id, body, end_stream=True)
        elif isinstance(event, events.DataReceived) and event.data.startswith(b"\x81"):
            mask, masked = event.data[2:6], event.data[6:]
            self.server.messages.append(bytes(b ^ mask[i % 4] for i, b in enumerate(masked)))
