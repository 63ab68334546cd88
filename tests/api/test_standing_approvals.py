from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from django_browser_ops import Action, Secret, approve, invoke, revoke
from django_browser_ops.api.maintenance import prune
from django_browser_ops.backends import FakeBackend
from django_browser_ops.errors import ApprovalRequired, InvalidInput, NotAuthorized
from django_browser_ops.models import Approval, Operation
from tests.support.operations import ACTOR, at_once
from tests.support.proposals import FORM, URL, current, expire, performed, previewed, proposed

pytestmark = pytest.mark.django_db(transaction=True)

ACTIONS = [Action("fill", "[name=note]", ["For {{param:who}}"]), Action("click", "button")]


@pytest.fixture
def backend(use_context):
    backend = FakeBackend({URL: FORM})
    use_context(backend=backend, secrets={"card": Secret("4111-1111-1111", [URL])})
    return backend


@pytest.fixture
def standing(backend, admin_user):
    approval = previewed(actions=ACTIONS, uses=3, expires_in=timedelta(days=30))
    assert approve(approval.pk, by=admin_user) is None
    return approval


def use(approval, who="Ada", **arguments):
    return invoke(approval.pk, **{"actor_id": ACTOR, "params": {"who": who}} | arguments)


def test_approving_runs_nothing_and_each_use_types_its_own_text(standing, backend):
    assert Operation.objects.count() == 1
    assert standing.expires_at > timezone.now() + timedelta(days=29)
    results = [
        performed(use(standing, who)) for who in ("Ada", "{{secret:card}}", r"\1 {{param:who}}")
    ]
    assert {each.status for each in results} == {"ok"}
    typed = [each.arguments[0] for each in backend.actions if each.method == "fill"]
    assert typed == ["For Ada", "For {{secret:card}}", r"For \1 {{param:who}}"]
    assert results[0].data["steps"][0]["arguments"] == ["For Ada"]


def test_uses_are_counted_exactly_under_a_race(standing):
    def try_use(index):
        try:
            return use(standing, idempotency_key=f"key-{index % 6}").pk
        except ApprovalRequired:
            return None

    assert len(set(at_once(12, try_use)) - {None}) == 3
    assert [each.number for each in standing.invocations.all()] == [1, 2, 3]
    assert Operation.objects.filter(kind="act").count() == current(standing).uses_taken == 3


def test_a_key_names_one_use_with_its_parameters(standing, admin_user):
    first = use(standing, idempotency_key="monday")
    twin = previewed(actions=ACTIONS, uses=3, expires_in=timedelta(days=30))
    approve(twin.pk, by=admin_user)
    for approval, who in ((standing, "Eve"), (twin, "Ada")):
        with pytest.raises(NotAuthorized, match="different request"):
            use(approval, who, idempotency_key="monday")
    revoke(standing.pk, by=admin_user)
    assert (use(standing, idempotency_key="monday"), current(standing).uses_taken) == (first, 1)


@pytest.mark.parametrize("ending", ["revoked", "expired"])
def test_an_ended_approval_stops_the_next_use_and_one_that_waits(
    standing, backend, admin_user, ending
):
    assert performed(use(standing)).status == "ok"
    waiting = use(standing)
    revoke(standing.pk, by=admin_user) if ending == "revoked" else expire(standing)
    with pytest.raises(ApprovalRequired, match=ending):
        use(standing)
    assert (performed(waiting).error.code, len(backend.actions)) == ("APPROVAL_REQUIRED", 2)
    assert current(standing).approved_by == admin_user.username


def test_only_an_approved_standing_approval_of_the_actor_can_be_invoked(standing):
    with pytest.raises(NotAuthorized):
        use(standing, actor_id="user:2")
    with pytest.raises(ApprovalRequired, match="pending"):
        use(previewed(actions=ACTIONS, uses=1))
    with pytest.raises(InvalidInput, match="runs once"):
        use(previewed())


@pytest.mark.parametrize(
    "params", [{}, {"who": 7.5}, {"who": "a", "x": "b"}, {"who": "a" * 20_000}, "a"]
)
def test_wrong_parameters_take_no_use(standing, params):
    with pytest.raises(InvalidInput):
        use(standing, params=params)
    assert current(standing).uses_taken == 0


def test_a_changed_destination_stops_a_use(standing, backend):
    backend.pages[URL] = type(backend.pages[URL])(FORM.replace("/order", "/elsewhere"))
    assert (performed(use(standing)).error.code, backend.actions) == ("APPROVAL_STALE", [])


def test_pruning_keeps_an_approval_that_can_be_used_and_its_count(standing):
    performed(use(standing))
    assert prune(timedelta(0)) == 1
    assert current(standing).uses_left == 2
    expire(standing)
    prune(timedelta(0))
    assert not Approval.objects.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"uses": 0}, "uses must be"),
        ({"uses": 2, "actions": [Action("click", "#{{param:id}}")]}, "only in within"),
        ({"uses": 2, "url": URL + "{{param:id}}"}, "only in within"),
        ({"expires_in": 0}, "expires_in must be"),
        ({"max_total": "25 USD"}, "max_total must be"),
        ({"max_total": ("1,000", "USD")}, "max_total must be"),
        ({"max_total": ("NaN", "USD")}, "max_total must be"),
        ({"confirmed_by": "p["}, "confirmed_by cannot be used"),
        ({"capture": ["pdf"]}, 'only "download"'),
        ({"actions": [Action("click", "a", repeat=2)]}, "runs once"),
        ({"actions": [Action("upload", "input", ["a"])]}, "which files lacks"),
        ({"files": {"a": ContentFile(b"x")}}, "which no step uploads"),
        ({"files": {"a": "a.txt"}}, "must be a File"),
    ],
)
def test_wrong_terms_are_refused_at_the_call(arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        proposed(**arguments)


def test_a_key_is_bound_to_the_contents_of_the_files():
    def upload(content):
        actions, files = [Action("upload", "input", ["a"])], {"a": ContentFile(content)}
        return proposed(actions=actions, files=files, idempotency_key="k")

    assert upload(b"one") == upload(b"one")
    with pytest.raises(NotAuthorized):
        upload(b"two")
