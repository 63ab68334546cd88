import pytest

from django_browser_ops.errors import InvalidInput
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.proxy import Proxy


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        (" proxy.test:3128 ", ("http", "proxy.test:3128", b"")),
        ("HTTP://Proxy.test/", ("http", "proxy.test:80", b"")),
        ("socks5h://u:p%40ss@[::1]", ("socks5", "[::1]:1080", b"p@ss")),
        ("https://u:a/b#c@d@proxy.test", ("https", "proxy.test:443", b"a/b#c@d")),
    ],
)
def test_a_proxy_is_read_as_people_write_it(url, parts):
    proxy = Proxy.parse(url)
    assert (proxy.scheme, str(proxy.endpoint), proxy.password) == parts


@pytest.mark.parametrize(
    "url", ["ftp://u:hunter2@p.test", "u:hunter2@", "p.test:80:u:hunter2", "u:hunter2@p.test/x", ""]
)
def test_a_refusal_does_not_repeat_the_url(url):
    with pytest.raises(InvalidInput, match="proxy") as raised:
        Proxy.parse(url)
    assert "hunter2" not in str(raised.value)


def test_a_context_does_not_show_its_credentials():
    headers = {"a.test": {"X-Key": "hunter2"}}
    context = Context(actor_id="a", run_id="r", proxy="u:hunter2@p.test", headers=headers)
    assert "hunter2" not in repr(context) + repr(context.upstream)
