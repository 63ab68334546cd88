import logging

import pypdfium2
import pytest
from django.apps import apps
from django.urls import reverse

from django_browser_ops import Action, Secret, approve
from django_browser_ops.models import Operation
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.scrubbing.redaction import Redactor
from tests.support.proposals import outcomes, performed, previewed
from tests.support.rows import stored_text
from tests.support.site import Reply, Site

COOKIE, SECRET = "c00kie7Qx91Lm4Zt", "Hunter2Swordfish"
TYPE = Action("fill", "[name=key]", ["{{secret:key}}"])
BUY = [TYPE, Action("click", "button")]
FORM = "<form method=post action=/order><input name=key aria-label=Key><button>Buy</button></form>"


@pytest.fixture
def log_in(transactional_db, use_context, site):
    def log_in(cookie=COOKIE, secret=SECRET):
        cookies = [{"name": "session", "value": cookie, "url": site.url()}]
        use_context(
            storage_state={"cookies": cookies}, secrets={"key": Secret(secret, [site.url()])}
        )

    log_in()
    return log_in


@pytest.fixture
def stranger():
    with Site() as stranger:
        yield stranger


def picture(operation, kind="screenshot"):
    with operation.artifacts.get(kind=kind).file.open() as file:
        return file.read()


def echo(value):
    return f"""<title>{value}</title><meta name=description content={value}>
    <script>history.replaceState(null, "", "?echo={value}")</script>
    <form method=post action="/order?from={value}"><h1>Hello {value}</h1><p>Total: $5 {value}</p>
    <a href="/next?v={value}">{value}</a><input name=echo value={value}>
    <input name=key aria-label=Key><button>Buy</button>
    </form>"""


@pytest.mark.browser
def test_neither_cookie_nor_secret_is_kept_anywhere(
    log_in, site, browse, queue, admin_client, admin_user, caplog
):
    caplog.set_level(logging.DEBUG)
    url = site.serve("/", lambda got: Reply(echo(got.headers["Cookie"].partition("=")[2])))
    site.serve("/order", lambda got: Reply(echo(got.visit.body.decode().partition("key=")[2])))
    schema = {"type": "object", "properties": {"name": {"type": "string", "x-selector": "h1"}}}
    assert browse(url).data["title"] == "[redacted]"
    assert browse(url, schema=schema).data == {"name": "Hello [redacted]"}
    approval = previewed(url=url, actions=BUY)
    result = performed(approve(approval.pk, by=admin_user))
    assert (result.error, result.data["page"]["title"]) == (None, "[redacted]")
    visits = [visit for visit in site.visits if visit.path in ("/", "/order")]
    assert [visit.headers["Cookie"] for visit in visits] == [f"session={COOKIE}"] * 5
    assert SECRET in visits[-1].body.decode()

    redis = queue.connection
    readers = {b"hash": redis.hgetall, b"string": redis.get, b"set": redis.smembers}
    pages = [
        reverse(f"admin:django_browser_ops_{each}_changelist") for each in ("operation", "approval")
    ]
    pages += [
        reverse(f"admin:django_browser_ops_{row._meta.model_name}_change", args=[row.pk])
        for row in (approval, *Operation.objects.all())
    ]
    places = {
        "tables": [list(model.objects.values()) for model in apps.get_models()],
        "results": stored_text(),
        "redis": [
            (key, readers.get(redis.type(key), redis.dump)(key)) for key in redis.scan_iter()
        ],
        "jobs": [job.args for job in queue.jobs],
        "admin": [admin_client.get(page).text for page in pages],
        "log": [vars(record) for record in caplog.records],
    }
    for place, content in places.items():
        kept = str(content).lower()
        assert str(approval.preview_id) in kept or place in ("redis", "jobs"), place
        assert content, place
        assert COOKIE.lower() not in kept, place
        assert SECRET.lower() not in kept, place


@pytest.mark.browser
@pytest.mark.parametrize("way", ["frame", "redirect"])
@pytest.mark.usefixtures("patient_with_extras")
def test_a_secret_is_not_offered_to_another_origin(log_in, site, stranger, way):
    foreign = stranger.serve("/", f"<base href={site.url()}>{FORM}")
    if way == "frame":
        url, selector = site.serve("/", f"<iframe src={foreign}></iframe>"), "iframe >> [name=key]"
    else:
        url, selector = site.serve("/", status=302, headers={"Location": foreign}), "[name=key]"
    error = previewed(
        url=url, actions=[Action("fill", selector, TYPE.arguments)]
    ).preview.result.error
    assert error.code == "NOT_AUTHORIZED"
    assert stranger.url("") in error.message


@pytest.mark.browser
def test_a_redirect_after_the_approval_gets_no_secret(log_in, site, stranger, admin_user):
    approval = previewed(url=site.serve("/", FORM), actions=BUY)
    foreign = stranger.serve("/", f"<base href={site.url()}>{FORM}")
    site.serve("/", status=302, headers={"Location": foreign})
    result = performed(approve(approval.pk, by=admin_user))
    assert (result.error.code, set(outcomes(result))) == ("APPROVAL_STALE", {"not_dispatched"})


SHOWCASE = """<style>* { font: 16px monospace; transition: all 9s }
@media screen { .print { display: none } }
</style><h1>Account</h1><p>Plain: <span>VALUE</span></p><p>Split: <b>HEAD</b><i>TAIL</i></p>
<div style="width: 20px; white-space: nowrap">VALUE</div><p style="display: contents">VALUE</p>
<p class=print>VALUE</p><p><input value=VALUE> <input placeholder=VALUE>
<select><option>VALUE</select> <textarea id=scripted></textarea></p><div id=host></div>
<svg height=30><text y=20>VALUE</text></svg><iframe height=50 srcdoc="<tt>VALUE</tt>"></iframe>
<p><input name=key> <textarea name=long></textarea>
<input name=short oninput="value = value.slice(0, 3)"></p>
<script>scripted.value = "VALUE"; host.attachShadow({mode: "open"}).append("VALUE")</script>"""


def showcase(value):
    return SHOWCASE.replace("VALUE", value).replace("HEAD", value[:7]).replace("TAIL", value[7:])


@pytest.mark.browser
def test_pictures_are_the_same_whatever_the_secrets(log_in, site, admin_user):
    actions = [
        Action("fill", f"[name={name}]", TYPE.arguments) for name in ("long", "key", "short")
    ]
    pictures = []
    for cookie, secret in ((COOKIE, SECRET), (COOKIE[::-1], SECRET[::-1])):
        log_in(cookie, secret)
        approval = previewed(url=site.serve("/", showcase(cookie)), actions=actions)
        operation = approve(approval.pk, by=admin_user)
        assert '"short" does not hold what was typed' in performed(operation).error.message
        pictures.append((picture(approval.preview), picture(operation)))
    assert pictures[0] == pictures[1]


@pytest.mark.browser
def test_a_print_has_no_secret_under_its_masks(log_in, site, browse):
    assert browse(site.serve("/", showcase(COOKIE)), capture=["pdf"]).error is None
    [page] = pypdfium2.PdfDocument(picture(Operation.objects.get(), "pdf"))
    text = page.get_textpage().get_text_bounded()
    assert "Account" in text
    assert COOKIE[7:] not in text


@pytest.mark.browser
@pytest.mark.parametrize("html", [f"<title>{COOKIE}</title>Hi", f"<a href=/out?s={COOKIE}>Out</a>"])
def test_there_is_no_print_where_no_mask_can_help(log_in, site, browse, html):
    assert browse(site.serve("/", html), capture=["pdf"]).error is None
    assert not Operation.objects.get().artifacts.exists()


@pytest.mark.parametrize(
    ("secret", "html", "text"),
    [
        (
            SECRET,
            "a <b>Hunter2</b>Sword<i>fish b</i> Hunter2Swordfish",
            "a [redacted] b [redacted]",
        ),
        (SECRET, "hunter2swordfish.example", "[redacted].example"),
        ("4111111111111111", "Card 4111 1111-1111 1111.", "Card [redacted]."),
        ("Abc", "Abc abc", "[redacted] abc"),
    ],
)
def test_a_secret_is_found_split_recased_or_regrouped(secret, html, text):
    snapshot = scrub(Snapshot.from_html(f"<p>{html}", url="https://a.test/"), Redactor([secret]))
    assert snapshot.text(snapshot.root) == text
