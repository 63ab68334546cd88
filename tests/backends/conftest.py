import ssl
import subprocess
from functools import partial

import pytest

from django_browser_ops.egress import dns
from tests.egress.names import Names
from tests.support.site import Site


@pytest.fixture(autouse=True)
def names(monkeypatch):
    monkeypatch.setattr(dns, "resolve", (names := Names()).resolve)
    return names


@pytest.fixture
def other():
    with Site("127.0.0.2") as site:
        yield site


@pytest.fixture(params=[pytest.param("browser", marks=pytest.mark.browser), "never"])
def read(request, browse):
    """``browse``, once with a browser and once without."""
    return partial(browse, render=request.param)


@pytest.fixture
def self_signed(tmp_path):
    pem = tmp_path / "site.pem"
    request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=site"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", pem, "-out", tmp_path / "crt"], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "crt", pem)
    site = Site()
    site.server.socket = tls.wrap_socket(
        site.server.socket, server_side=True, do_handshake_on_connect=False
    )
    with site:
        yield site
