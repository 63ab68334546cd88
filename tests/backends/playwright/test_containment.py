import pytest

from tests.support.rows import stored_text
from tests.support.site import Reply

pytestmark = pytest.mark.browser

HOPS = {
    "header": lambda url: {"status": 302, "headers": {"Location": url}},
    "script": lambda url: {"body": f"<script>location = '{url}'</script>"},
    "meta": lambda url: {"body": f"<meta http-equiv=refresh content='0; url={url}'>"},
    "form": lambda url: {
        "body": f"<form method=post action='{url}'></form><script>document.forms[0].submit()"
        "</script>"
    },
}


@pytest.fixture
def policy(loopback, configure):
    defaults = {"allowed_networks": ["127.0.0.0/8"], "ports": None}
    return lambda **arguments: configure(POLICY=defaults | arguments)


def refusal(result):
    assert result.error, result
    assert result.error.code == "NOT_AUTHORIZED", result.error
    return result.error.message


def test_a_first_try_at_localhost_is_told_what_to_set(browse, configure, site):
    site.serve("/", "<h1>Home</h1>")
    url = f"http://localhost:{site.port}/"
    configure(POLICY={})

    message = refusal(browse(url))
    assert 'BROWSER_OPS["POLICY"]' in message
    assert 'add "127.0.0.1/32" to allowed_networks' in message
    assert f"add {site.port} to ports" in message
    assert site.connections == 0

    configure(POLICY={"allowed_networks": ["127.0.0.1/32"], "ports": [site.port]})
    assert browse(url).status == "ok"


@pytest.mark.parametrize("hop", HOPS)
def test_a_hop_to_an_unlisted_host_is_never_sent(browse, policy, site, other, hop):
    url = site.serve("/", **HOPS[hop](other.serve("/there", "<h1>There</h1>")))

    policy(allowed_hosts=[site.host])
    assert "allowed_hosts" in refusal(browse(url, wait_for="h1"))
    assert other.visits == []

    policy(allowed_hosts=[site.host, other.host], resource_hosts=[])
    assert browse(url, wait_for="h1").final_url == other.url("/there")


def test_a_service_worker_cannot_lead_the_page_to_an_unlisted_host(browse, policy, site, other):
    there = other.serve("/there", "<h1>There</h1>")
    worker = f"onfetch = (event) => event.respondWith(Response.redirect('{there}'))"
    site.serve("/worker.js", worker, content_type="text/javascript")
    script = """navigator.serviceWorker.register('/worker.js');
        navigator.serviceWorker.ready.then(() => location = '/next')"""
    policy(allowed_hosts=[site.host])

    assert "allowed_hosts" in refusal(
        browse(site.serve("/", f"<script>{script}</script>"), wait_for="h1")
    )
    assert other.visits == []


@pytest.mark.parametrize(("resource_hosts", "hits"), [([], 0), (["127.0.0.2"], 1)])
def test_a_refused_image_does_not_fail_its_page(browse, policy, site, other, resource_hosts, hits):
    image = f"<img src='{other.url('/image')}' onerror='this.id = `tried`'>"
    policy(allowed_hosts=[site.host], resource_hosts=resource_hosts)

    result = browse(site.serve("/", f"<h1>Home</h1>{image}"), wait_for="#tried")

    assert result.status == "ok"
    assert "Home" in result.data["markdown"]
    assert other.hits("/image") == hits


@pytest.mark.parametrize("host", ["2130706434", "0x7f.2", "0177.0.0.02", "[::ffff:127.0.0.2]"])
def test_a_redirect_cannot_disguise_an_address(browse, policy, site, other, host):
    policy(allowed_networks=["127.0.0.1/32"])
    url = site.serve("/", **HOPS["header"](f"http://{host}:{other.port}/"))
    assert "127.0.0.2/32" in refusal(browse(url))
    assert other.connections == 0


def test_a_name_with_a_private_address_is_refused(browse, policy, names, other):
    names["intranet.test"] = [other.host]
    policy(allowed_networks=[])
    message = refusal(browse(f"http://intranet.test:{other.port}/"))
    assert "allowed_networks" in message
    assert other.host not in message
    assert other.connections == 0


@pytest.mark.parametrize("scheme", ["file", "data"])
def test_a_redirect_cannot_leave_the_web(browse, site, tmp_path, scheme):
    (file := tmp_path / "private.html").write_text("<h1>Private</h1>")
    target = {"file": file.as_uri(), "data": "data:text/html,<h1>Private</h1>"}[scheme]
    assert "http" in refusal(browse(site.serve("/", **HOPS["header"](target))))


def test_a_page_cannot_frame_a_file(browse, site, tmp_path):
    (file := tmp_path / "private.html").write_text("<h1>Private</h1>")
    result = browse(site.serve("/", f"<h1>Home</h1><iframe src='{file.as_uri()}'></iframe>"))
    assert result.data["markdown"].strip() == "# Home"


@pytest.mark.parametrize("hop", ["header", "script"])
def test_a_hop_with_credentials_is_neither_sent_nor_stored(browse, site, other, hop):
    other.serve("/", "<h1>There</h1>")
    url = site.serve("/", **HOPS[hop](f"http://user:hunter2@{other.host}:{other.port}/"))
    assert "credentials" in refusal(browse(url, wait_for="h1"))
    assert other.visits == []
    assert "hunter2" not in stored_text()


def test_operations_share_no_cookies_storage_or_cache(browse, site):
    site.serve("/cached", "x", headers={"Cache-Control": "max-age=3600"})
    script = """
        const found = [document.cookie, localStorage.length, sessionStorage.length, window.name,
            (await indexedDB.databases()).length, (await caches.keys()).length].filter(Boolean);
        localStorage.a = sessionStorage.a = window.name = "a";
        document.cookie = "script=1; max-age=3600";
        await new Promise((done) => indexedDB.open("a").onsuccess = done);
        await caches.open("a");
        for (const _ of [1, 2]) await (await fetch("/cached")).text();
        document.body.innerHTML = `<h1>Found ${found.length}</h1>`;
    """
    cookie = {"Set-Cookie": "server=1; HttpOnly; Max-Age=3600"}
    url = site.serve("/", f"<body><script type=module>{script}</script>", headers=cookie)

    for _ in range(3):
        assert "Found 0" in browse(url, wait_for="h1").data["markdown"]

    assert site.hits("/cached") == 3
    with_cookies = {visit.path for visit in site.visits if "Cookie" in visit.headers}
    assert with_cookies - {"/favicon.ico"} == {"/cached"}


def test_a_login_is_not_left_for_the_next_operation(browse, use_context, site):
    url = site.serve("/", lambda handler: Reply(f"<p>{'Cookie' in handler.visit.headers}</p>"))
    use_context(storage_state={"cookies": [{"name": "id", "value": "s3cr3t-id", "url": url}]})
    assert browse(url).data["markdown"].strip() == "True"
    use_context()
    assert browse(url).data["markdown"].strip() == "False"
