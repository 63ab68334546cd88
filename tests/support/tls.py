"""Fixtures for a site behind TLS."""

import ssl
import subprocess

import pytest

from django_browser_ops.backends.playwright.navigation import Navigation
from tests.support.site import Site


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "site.pem"
    request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=127.0.0.1"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    context.pem = pem
    return context


@pytest.fixture
def secure(tls, monkeypatch):
    """A site behind TLS, whose certificate the test's tabs accept."""
    go = Navigation.go

    async def go_trustingly(self, url):
        await self._tab.cdp.send("Security.setIgnoreCertificateErrors", {"ignore": True})
        await go(self, url)

    monkeypatch.setattr(Navigation, "go", go_trustingly)
    site = Site()
    site.server.socket = tls.wrap_socket(
        site.server.socket, server_side=True, do_handshake_on_connect=False
    )
    site.url = lambda path="/": f"https://{site.host}:{site.port}{path}"
    with site:
        yield site
