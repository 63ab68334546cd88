import pytest

from django_browser_ops import Action, Budget, Context, SourcePolicy
from django_browser_ops.backends import FakeBackend, FakePage
from django_browser_ops.errors import BudgetExhausted, Cancelled, NavigationFailed, NotAuthorized
from django_browser_ops.testing import leased_operation
from django_browser_ops.testing.checked_session import CheckedSession
from django_browser_ops.values.request import Request

URL = "https://shop.example/"
OTHER = "https://other.example/"
CLICK = Action("click", "#it")


def start(backend, **context):
    context = Context(actor_id="a", run_id="r", **context)
    return CheckedSession(backend, leased_operation(Request(kind="inspect", url=URL), context))


def opened(backend, **context):
    trial = start(backend, **context)
    trial.navigate()
    return trial


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("read", {}),
        ("observe", {"instruction": None}),
        ("extract", {"schema": {"type": "object"}, "instruction": None}),
        ("capture", {"kind": "pdf"}),
        ("locate", {"action": CLICK, "to_act": False}),
        ("act", {"action": CLICK}),
    ],
)
def test_any_method_can_be_scripted_to_fail(method, arguments):
    backend = FakeBackend(before={method: Cancelled("Scripted")})
    with pytest.raises(Cancelled, match="Scripted"):
        opened(backend).call(method, **arguments)
    assert backend.calls == ["start", "navigate", method]


def test_a_redirect_is_followed():
    trial = opened(FakeBackend({URL: FakePage(redirect=OTHER), OTHER: "<title>There</title>"}))
    assert (trial.session.url, trial.call("read").title) == (OTHER, "There")


def test_a_redirect_is_held_to_the_policy():
    backend = FakeBackend({URL: FakePage(redirect=OTHER), OTHER: ""})
    with pytest.raises(NotAuthorized, match="allowed_hosts"):
        opened(backend, source_policy=SourcePolicy(allowed_hosts=["shop.example"]))


def test_a_redirect_loop_ends():
    with pytest.raises(NavigationFailed, match="over 20 times"):
        opened(FakeBackend({URL: FakePage(redirect=URL)}))


def test_a_slow_page_ends_at_the_deadline():
    with pytest.raises(BudgetExhausted):
        opened(FakeBackend({URL: FakePage(delay=3600)}), budget=Budget(max_seconds=0.1))


def test_a_page_can_be_changed_while_it_is_open():
    trial = opened(backend := FakeBackend({URL: "<title>Old</title>"}))
    backend.pages[URL] = FakePage("<title>New</title>")
    assert trial.call("read").title == "New"


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("navigate", {"url": URL}),
        ("read", {}),
        ("capture", {"kind": "pdf"}),
        ("locate", {"action": CLICK, "to_act": True}),
        ("act", {"action": CLICK}),
    ],
)
def test_only_ending_works_after_the_switch_goes_off(method, arguments):
    trial = opened(backend := FakeBackend({URL: "<button id=it>Go</button>"}))
    trial.operation.switch.trip(Cancelled("Stop."))
    with pytest.raises(Cancelled):
        trial.call(method, **arguments)
    assert backend.actions == []
    assert trial.end()


@pytest.mark.parametrize(
    ("html", "posts"),
    [
        ("<form method=POST action=/pay><button id=it>Go</button></form>", [f"{URL}pay"]),
        ("<form method=post><input id=it type=submit></form>", [URL]),
        ("<form method=post><button id=it type=button>Go</button></form>", []),
        ("<form><button id=it>Go</button></form>", []),
        ("<button id=it>Go</button>", []),
    ],
)
def test_only_a_submit_button_posts_its_form(html, posts):
    posted = []

    def web(url, form):
        if form is not None:
            posted.append(url)
        return FakePage(html)

    opened(FakeBackend(web=web)).act(CLICK)
    assert posted == posts


def test_a_form_is_posted_as_a_browser_would_post_it():
    html = """<form method=post><input type=hidden name=token value=t><input id=note name=note>
        <input type=checkbox id=a name=extra value=a checked><input type=checkbox id=b name=extra
        value=b><input type=checkbox id=c name=extra value=c><input type=checkbox id=gift name=gift>
        <select id=size name=size><option value=s>Small<option value=l>Large</select></form>"""
    forms = []
    trial = opened(FakeBackend(web=lambda url, form: forms.append(form) or FakePage(html)))
    steps = [("fill", "#note", ["Hi"]), ("check", "#a", ["false"]), ("check", "#b")]
    steps += [("click", "#c"), ("check", "#gift"), ("select", "#size", ["Large"])]
    for step in (*steps, ("press", "#note", ["Enter"])):
        trial.act(Action(*step))
    assert forms == [None, "token=t&note=Hi&extra=b&extra=c&gift=on&size=l"]
