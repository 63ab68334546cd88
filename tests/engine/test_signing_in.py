import logging
import time
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.core import serializers
from django.utils import timezone

from django_browser_ops import (
    Action,
    Budget,
    Context,
    Login,
    Secret,
    SourcePolicy,
    approve,
    enqueue,
    forget_login,
    propose,
)
from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import Artifact, Event, Operation, StoredLogin
from tests.conftest import LOOPBACK
from tests.support.operations import ACTOR, at_once, deliver, run_out
from tests.support.portal import FORM, PASSWORD, Portal, credentials
from tests.support.site import Reply
from tests.support.waiting import until

pytestmark = pytest.mark.browser


@pytest.fixture
def portal(site, use_context):
    portal = Portal(site)
    use_context(**credentials(portal.origin))
    return portal


@pytest.fixture
def read(browse, portal):
    return lambda url=None, **more: browse(url or portal.home, login="portal", **more)


def build_context(*, actor_id, run_id):
    policy = SourcePolicy(**LOOPBACK)
    return Context(actor_id=actor_id, run_id=run_id, source_policy=policy, **credentials(run_id))


@pytest.mark.parametrize("render", ["browser", "auto", "never"])
def test_a_session_is_kept_and_renewed_when_it_lapses(read, portal, render):
    results = [read(render=render, wait_for=None if render == "never" else "h1") for _ in range(2)]
    assert portal.attempts == 1
    portal.sessions.clear()
    results.append(read(render=render, wait_for=None if render == "never" else "h1"))
    assert portal.attempts == 2
    assert {(each.status, each.final_url, *each.warnings) for each in results} == {
        ("ok", portal.home)
    }
    assert results[1].rendered == (render == "browser")


def test_a_session_serves_one_actor_and_only_calls_that_name_it(read, browse, portal):
    read()
    assert browse(portal.home).final_url == f"{portal.origin}/login"
    read(actor_id="user:2")
    assert portal.attempts == 2
    first, second = StoredLogin.objects.order_by("pk")
    StoredLogin.objects.filter(pk=second.pk).update(sealed=first.sealed)
    read(actor_id="user:2")
    assert portal.attempts == 3


def test_a_session_is_in_no_row_capture_or_log(read, portal, caplog):
    caplog.set_level(logging.DEBUG, "django_browser_ops")
    result = read(portal.page("/debug", "<p>Cookie: {session}</p>"), capture=["html"])
    assert "Cookie: [redacted]" in result.data["markdown"].replace("\\", "")
    rows = [row for model in (Operation, Event, StoredLogin) for row in model.objects.all()]
    with Artifact.objects.get().file.open() as file:
        kept = serializers.serialize("json", rows) + file.read().decode() + caplog.text
    assert not any(secret in kept for secret in (*portal.sessions, PASSWORD))


def test_a_new_secret_key_means_signing_in_again_unless_the_old_is_a_fallback(
    read, portal, settings
):
    read()
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "second"
    assert (read().status, portal.attempts) == ("ok", 1)
    settings.SECRET_KEY_FALLBACKS = []
    assert (read().status, portal.attempts) == ("ok", 2)


def test_a_forgotten_session_is_not_used(read, portal):
    read()
    assert [forget_login("portal", actor_id=each) for each in ("user:2", ACTOR)] == [False, True]
    assert (read().status, portal.attempts) == ("ok", 2)


def test_a_wrong_password_is_tried_once_until_the_pause_ends_or_it_is_corrected(
    read, portal, use_context
):
    use_context(**credentials(portal.origin, "wrong password"))
    errors = [read().error for _ in range(3)]
    assert {(each.code, each.retryable) for each in errors} == {("LOGIN_REQUIRED", False)}
    assert 'The site said: "That password is wrong."' in errors[0].message
    assert "is not tried again before" in errors[2].message
    assert portal.attempts == 1

    StoredLogin.objects.update(paused_until=timezone.now())
    assert (read().error.code, portal.attempts) == ("LOGIN_REQUIRED", 2)
    assert StoredLogin.objects.get().paused_until > timezone.now() + timedelta(minutes=25)

    use_context(**credentials(portal.origin))
    assert (read().status, portal.attempts) == ("ok", 3)


def test_a_site_that_is_down_does_not_pause_the_login(read, portal, site):
    form = site.routes["/login"]
    site.serve("/login", "Down", status=503)
    assert ((error := read().error).code, error.retryable) == ("HTTP_ERROR", True)
    site.serve("/login", form)
    assert read().status == "ok"


def test_a_one_time_code_is_typed_on_the_second_page(read, portal, use_context):
    steps = (Action("fill", "[name=code]", ["{{secret:code}}"]), Action("click", "button"))
    use_context(**credentials(portal.origin, PASSWORD, *steps))
    portal.asks_for_code = True
    assert read().status == "ok"


def test_a_page_without_the_marker_is_never_ok_but_a_file_or_a_404_needs_none(read, portal, site):
    assert read(site.serve("/a.csv", "a,b", content_type="text/csv")).status == "ok"
    assert read(site.url("/gone")).error.code == "HTTP_ERROR"
    assert portal.attempts == 1
    assert read(site.serve("/wall", "<p>Members only</p>")).error.code == "LOGIN_REQUIRED"


@pytest.mark.parametrize("render", ["browser", "never"])
def test_a_cookie_that_the_site_replaces_is_kept(read, portal, site, render):
    def rotate(request):
        portal.sessions.clear()
        return Reply("<p id=me>Ada</p>", headers=portal.new_session())

    read(site.serve("/rotate", rotate), render=render)
    assert (read().status, portal.attempts) == ("ok", 1)


@pytest.mark.parametrize("render", ["browser", "auto"])
def test_a_token_in_local_storage_counts(read, site, use_context, render):
    app = """<h1>Notes</h1><p>Keep your notes here.</p><button>Go</button><script>
        const draw = () => localStorage.token && document.body.insertAdjacentHTML(
            "beforeend", `<p id=me>Token ${localStorage.token}</p>`);
        document.querySelector("button").onclick = () => fetch("/token", {method: "POST"})
            .then(() => (localStorage.token = "tok-123456", draw()));
        draw();
    </script>"""
    site.serve("/token")
    url = site.serve("/app", app)
    use_context(
        logins={"portal": Login(url=url, steps=[Action("click", "button")], signed_in="#me")}
    )
    for _ in range(2):
        assert "Token [redacted]" in read(url, render=render).data["markdown"].replace("\\", "")
    assert site.hits("/token") == 1


def test_four_operations_at_once_sign_in_once(read, portal):
    assert {each.status for each in at_once(4, lambda _: read())} == {"ok"}
    assert portal.attempts == 1


def test_others_sign_in_once_when_the_signer_is_killed(portal, manage, configure):
    configure(CONTEXT_FACTORY=f"{__name__}.build_context")
    request = {"actor_id": ACTOR, "run_id": portal.origin, "kind": "inspect", "login": "portal"}
    form, doomed = portal.site.routes["/login"], enqueue(**request, url=portal.home)
    portal.site.hang("/login")
    worker = manage("runbrowserworker", "--concurrency=1")
    until(lambda: portal.site.hits("/login"), timeout=90)
    worker.kill()
    worker.wait()
    portal.site.serve("/login", form)
    others = [enqueue(**request, url=portal.home) for _ in range(3)]

    def work(index):
        if index < len(others):
            return deliver(others[index])
        until(lambda: not Operation.objects.filter(state="reserved").exists())
        assert portal.site.hits("/login") == 1
        return run_out(doomed)

    at_once(4, work)
    assert ([each.wait(1).status for each in others], portal.attempts) == (["ok"] * 3, 1)


def test_a_crawl_stays_signed_in_and_leaves_every_way_out_alone(crawled, portal, site):
    links = {"/a": "A", "/accounts/logOut": "Bye", "/x?do=1": "Sign out", "/go": "Go"}
    portal.page("/", "".join(f"<a href={url}>{text}</a> " for url, text in links.items()))
    portal.page("/a", "<h1>A</h1><a href=/x?do=1>More</a>")
    site.serve("/go", status=302, headers={"Location": "/signout"})
    job = crawled(portal.home, login="portal", include="*", concurrency=2)
    assert (job.counts["ok"], job.counts["error"], portal.attempts) == (2, 0, 1)
    assert {reason for _, reason in job.skipped()} == {"signs_out"}
    assert not {"/accounts/logOut", "/x", "/signout"} & {visit.path for visit in site.visits}


def test_a_session_that_ends_during_an_action_is_not_ok(portal, site, admin_user, transactional_db):
    url = portal.page("/edit", "<form method=post action=/save><button>Save</button></form>")
    site.serve("/save", FORM)
    actions = [Action("click", "button")]
    approval = propose(actor_id=ACTOR, run_id="r", url=url, actions=actions, login="portal")
    deliver(approval.preview)
    deliver(operation := approve(approval.pk, by=admin_user))
    assert (operation.wait(1).error.code, site.hits("/save")) == ("LOGIN_REQUIRED", 1)


@pytest.mark.parametrize(
    ("robots", "form"), [("Disallow: /login", "/login"), ("", "/login?logout=timeout")]
)
def test_a_crawl_signs_in_again_though_it_may_not_follow_the_redirect(
    crawled, read, portal, site, robots, form
):
    site.serve("/robots.txt", f"User-agent: *\n{robots}", content_type="text/plain")
    read()
    portal.sessions.clear()
    portal.when_lapsed = form
    assert (crawled(portal.home, login="portal", include="*").counts["ok"], portal.attempts) == (
        1,
        2,
    )


OUTBOX = """<a href=/second>Next</a>
    <button onclick="localStorage.queued = 7; flush()">Delete</button>
    <script>const flush = () => localStorage.queued && fetch("/delete", {method: "POST"}); flush()
    </script>"""


def test_a_blocked_write_that_the_page_queues_is_not_sent_by_a_later_read(
    read, crawled, portal, site
):
    portal.page("/", OUTBOX)
    portal.page("/second", OUTBOX)
    steps = [Action("click", "button")]
    assert [each.code for each in read(steps=steps).warnings] == ["WRITE_BLOCKED"]
    assert crawled(portal.home, login="portal", include="*", steps=steps).counts["ok"] == 2
    assert (read().status, site.hits("/delete")) == ("ok", 0)


def test_tokens_are_scrubbed_also_from_json_and_preferences_are_not(read, portal):
    stores = """<script>localStorage.user = JSON.stringify({access_token: "eyJhbGci.abc123"});
        localStorage.day = "2026-12-30"; document.cookie = "zone=Europe/London"</script>"""
    portal.page("/", stores)
    result = read(portal.page("/a", "<p>2026-12-30, Europe/London, eyJhbGci.abc123</p>"))
    assert "2026-12-30, Europe/London, [redacted]" in result.data["markdown"].replace("\\", "")


def test_wait_for_also_waits_for_a_marker_that_is_drawn_late(read, site):
    draw = "document.body.innerHTML = '<p id=me>Ada</p><h1>Rows</h1>'"
    url = site.serve(
        "/app", f"<p>Welcome to the app</p><script>setTimeout(() => {draw}, 3500)</script>"
    )
    assert read(url, wait_for="h1").status == "ok"


def test_forbidden_pages_do_not_each_sign_in_but_a_lapse_still_does(read, portal, site):
    url = site.serve("/staff", "Forbidden", status=403)
    assert ({read(url).error.code for _ in range(3)}, portal.attempts) == ({"HTTP_ERROR"}, 1)
    portal.sessions.clear()
    assert (read().status, portal.attempts) == ("ok", 2)


def test_a_budget_that_runs_out_while_signing_in_does_not_pause_the_login(read, portal):
    portal.on_attempt = lambda: portal.attempts == 1 and time.sleep(9)
    assert read(budget=Budget(max_seconds=8)).error.code == "BUDGET_EXHAUSTED"
    assert read().status == "ok"


def test_a_step_that_leads_to_the_form_is_the_last(read, portal):
    url = portal.page("/old", "<a href=/login>Report</a>")
    steps = [Action("click", "a"), Action("click", "#rows")]
    assert read(url, steps=steps).error.code == "LOGIN_REQUIRED"


def test_an_unknown_login_and_a_bad_key_are_named(browse, portal):
    assert "no login named 'bank'" in browse(portal.home, login="bank").error.message
    assert portal.site.visits == []
    with pytest.raises(InvalidInput, match="base32"):
        Secret("not a key!", [portal.origin], totp=True)


@pytest.mark.parametrize(
    "refusal",
    [
        Reply("<p>Not found</p>", status=404),
        Reply('{"error": "Your session has expired"}', content_type="application/json"),
    ],
)
def test_a_lapse_that_shows_no_form_is_renewed(read, portal, site, monkeypatch, refusal):
    data = Reply('{"id": 7, "message": "Login required"}', content_type="application/json")
    url = site.serve("/ticket", lambda request: data if portal.sessions else refusal)
    read(render="never")
    portal.sessions.clear()
    later = time.time() + 600
    monkeypatch.setattr("django_browser_ops.engine.signing_in.time", Mock(time=lambda: later))
    assert '"id": 7' in read(url, render="never").data["markdown"]
    assert portal.attempts == 2
