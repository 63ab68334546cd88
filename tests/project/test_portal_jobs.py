"""A day's work in Django's own admin, as the how-tos do it."""

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.contrib.sessions.models import Session

from django_browser_ops import Action, Login, Secret, approve, invoke, propose
from tests.engine.test_downloads import files_of
from tests.support.operations import ACTOR, deliver
from tests.support.proposals import performed

pytestmark = [pytest.mark.browser, pytest.mark.urls("tests.project.portal_urls")]

NAMES = ["admin", *(f"user{number:02}" for number in range(11))]


@pytest.fixture
def sign_ins():
    def count(**kwargs):
        seen.append(kwargs["user"])

    seen = []
    user_logged_in.connect(count)
    yield seen
    user_logged_in.disconnect(count)


@pytest.fixture
def portal(live_server, admin_user, use_context, sign_ins):
    admin_user.set_password("kettle-on-at-four")
    admin_user.save()
    User.objects.bulk_create(User(username=name) for name in NAMES[1:])
    login = Login(
        url=f"{live_server.url}/portal/login/?next=/portal/",
        steps=[
            Action("fill", "#id_username", ["admin"]),
            Action("fill", "#id_password", ["{{secret:password}}"]),
            Action("click", "[type=submit]"),
        ],
        signed_in="#user-tools",
    )
    secrets = {"password": Secret("kettle-on-at-four", [live_server.url])}
    use_context(logins={"portal": login}, secrets=secrets)
    return f"{live_server.url}/portal"


@pytest.fixture
def approved(admin_user):
    def approved(url, actions, **terms):
        owner = {"actor_id": ACTOR, "run_id": "r", "login": "portal"}
        approval = propose(**owner, url=url, actions=actions, **terms)
        deliver(approval.preview)
        assert approval.preview.wait(1).error is None
        return approve(approval.pk, by=admin_user) or approval

    return approved


def test_one_sign_in_serves_a_paged_list_and_its_export(portal, crawled, browse, sign_ins):
    row = {"type": "object", "properties": {"name": {"type": "string", "x-selector": "th"}}}
    schema = {"type": "array", "x-selector": "#result_list tbody tr", "items": row}
    job = crawled(
        f"{portal}/auth/user/", login="portal", follow="next", schema=schema, robots=False
    )
    assert [row["name"] for page in job.results() for row in page.data] == NAMES

    export = browse(f"{portal}/users.csv", login="portal", capture=["download"])
    assert files_of(export)["users.csv"].decode().split() == NAMES
    assert len(sign_ins) == 1


def test_select_all_exports_the_rows_of_a_page(portal, approved):
    actions = [
        Action("check", "#action-toggle"),
        Action("select", "[name=action]", ["Export as CSV"]),
        Action("click", "[name=index]"),
    ]
    result = performed(approved(f"{portal}/auth/user/", actions, capture=["download"]))
    assert (result.error, result.warnings) == (None, [])
    assert files_of(result)["users.csv"].decode().split() == NAMES[:5]


def test_one_approval_covers_a_deletion_and_its_confirmation_page(portal, approved):
    actions = [
        Action("check", "#action-toggle"),
        Action("select", "[name=action]", ["delete_selected"]),
        Action("click", "[name=index]"),
        Action("click", "[type=submit]", expect="Yes, I’m sure"),
    ]
    url = f"{portal}/auth/user/?q=user0&o=1"
    result = performed(approved(url, actions, confirmed_by=".messagelist .success"))
    assert (result.error, result.warnings, User.objects.count()) == (None, [], len(NAMES) - 5)


def test_an_edit_is_repeated_while_the_session_keeps_expiring(portal, approved, sign_ins):
    user = User.objects.get(username="user03")
    approval = approved(
        f"{portal}/auth/user/{user.pk}/change/",
        [Action("fill", "#id_first_name", ["{{param:name}}"]), Action("click", "[name=_save]")],
        uses=3,
        confirmed_by=".messagelist .success",
    )
    for name in ("Ada", "Grace", "Edsger"):
        Session.objects.all().delete()
        result = performed(invoke(approval.pk, actor_id=ACTOR, params={"name": name}))
        user.refresh_from_db()
        assert (result.error, result.warnings, user.first_name) == (None, [], name)
    assert len(sign_ins) == 4
