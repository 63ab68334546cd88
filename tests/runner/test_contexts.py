import pytest

from django_browser_ops import Budget, Context, run
from django_browser_ops.backends import FakeBackend
from django_browser_ops.errors import NotAuthorized, ProviderError
from django_browser_ops.models import Operation
from django_browser_ops.runner.contexts import build_context
from tests.support import contexts
from tests.support.operations import ACTOR, REQUEST, deliver, history, reserved, stored

pytestmark = pytest.mark.usefixtures("db")


@pytest.fixture
def use_factory(use_context, monkeypatch):
    use_context()
    return lambda factory: monkeypatch.setattr(contexts, "build", factory)


def raising(error):
    def factory(**identity):
        raise error

    return factory


def stored_error():
    operation = reserved()
    assert deliver(operation) == "closed"
    assert [state for state, _ in history(operation)] == [
        "reserved",
        "starting",
        "closing",
        "closed",
    ]
    return stored(operation).result.error


def test_the_factory_is_called_once_by_the_job_and_not_by_enqueue(use_factory):
    calls = []

    def factory(**identity):
        calls.append(identity)
        return Context(**identity, backend=FakeBackend())

    use_factory(factory)
    operation = reserved()
    assert calls == []
    deliver(operation)
    assert calls == [{"actor_id": ACTOR, "run_id": "run:1"}]


def test_a_factory_that_raises_is_named_but_not_quoted(use_factory, caplog):
    secret = "hunter2"
    use_factory(raising(KeyError(secret)))
    error = stored_error()
    assert error.code == "PROVIDER_ERROR"
    assert "CONTEXT_FACTORY (tests.support.contexts.build) raised KeyError" in error.message
    assert "in factory" in caplog.text
    assert secret not in error.message + caplog.text


def test_a_factory_may_refuse_in_its_own_words(use_factory):
    use_factory(raising(NotAuthorized("The account is suspended.")))
    error = stored_error()
    assert (error.code, error.message) == ("NOT_AUTHORIZED", "The account is suspended.")


@pytest.mark.parametrize("other", [{"actor_id": "user:2"}, {"run_id": "run:2"}])
def test_another_actors_or_runs_context_is_not_used(use_factory, other):
    backend = FakeBackend()
    use_factory(lambda **identity: Context(**identity | other, backend=backend))
    error = stored_error()
    assert (error.code, backend.calls) == ("NOT_AUTHORIZED", [])
    assert "another actor's or run's context" in error.message


@pytest.mark.parametrize(
    ("factory", "cause"),
    [
        (lambda **identity: None, "returned NoneType, not a Context"),
        (lambda **identity: Context(**identity, backend=FakeBackend), "an instance of Backend"),
        (lambda **identity: Context(**identity, budget=5), "budget must be a Budget"),
        (lambda user: None, "raised TypeError"),
    ],
)
def test_a_wrong_factory_is_a_stored_error(use_factory, factory, cause):
    use_factory(factory)
    assert cause in stored_error().message


def test_a_factory_that_cannot_be_imported_is_a_stored_error(configure):
    configure(CONTEXT_FACTORY="tests.support.contexts.absent")
    assert "(tests.support.contexts.absent) raised ImportError" in stored_error().message


def test_the_default_context_has_the_policy_of_the_settings(configure):
    configure(POLICY={"allowed_hosts": ["other.test"]})
    assert stored_error().code == "NOT_AUTHORIZED"


def test_without_a_factory_a_wrong_policy_is_blamed_on_its_setting(configure):
    configure(POLICY={"hosts": []})
    with pytest.raises(ProviderError, match="POLICY"):
        build_context(Operation(actor_id=ACTOR, run_id="run:1"))


@pytest.mark.parametrize(
    ("of_call", "of_context", "code"),
    [(12, 1, "BUDGET_EXHAUSTED"), (1, 12, "BUDGET_EXHAUSTED"), (12, 12, None)],
)
def test_a_contexts_budget_can_only_tighten(use_context, of_call, of_context, code):
    use_context(backend=FakeBackend(), budget=Budget(max_steps=of_context))
    error = run(**REQUEST, budget=Budget(max_steps=of_call)).error
    assert (error and error.code) == code
