import hashlib
import json
import time
from urllib.parse import quote

import pytest

from django_browser_ops import Budget, Result, SourcePolicy, reconcile
from django_browser_ops.backends import Capabilities, FakeBackend, FakePage
from django_browser_ops.errors import NavigationFailed, ProviderError, SessionUnknown
from django_browser_ops.models import Event, Operation
from tests.support.rows import stored_text

URL = "https://example.com/"
SECRET = "s3cr3t_t*ken/+ 42"


@pytest.fixture
def ending(browse, use_context):
    """Run an operation on a backend, and return its error code or status, and its final state."""

    def ending(backend, **arguments):
        use_context(backend=backend)
        result = browse(URL, **arguments)
        state = Operation.objects.get(pk=result.operation_id).state
        return result.error.code if result.error else result.status, state

    return ending


def test_the_backend_is_called_in_order(ending):
    backend = FakeBackend()
    assert ending(backend) == ("ok", "closed")
    order = ["start", "navigate", "read", "observe", "end_session"]
    assert list(dict.fromkeys(backend.calls)) == order


def test_a_result_carries_the_digest_of_its_data_and_survives_json(browse, fake):
    result = browse(URL)
    canonical = json.dumps(result.data, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert result.digest == hashlib.sha256(canonical.encode()).hexdigest()
    assert Result.from_dict(json.loads(json.dumps(result.to_dict()))) == result


def test_a_backend_that_does_not_enforce_egress_is_never_started(ending):
    backend = FakeBackend()
    backend.capabilities = Capabilities(enforces_egress=False)
    assert ending(backend) == ("UNSUPPORTED_SECURITY_CAPABILITY", "closed")
    assert backend.calls == []


def test_a_refused_destination_starts_nothing(browse, use_context):
    backend = FakeBackend()
    use_context(backend=backend, source_policy=SourcePolicy(allowed_hosts=["other.example"]))
    assert browse(URL).error.code == "NOT_AUTHORIZED"
    assert backend.calls == []


def test_the_final_url_is_checked_before_anything_is_read(ending):
    backend = FakeBackend({URL: FakePage("private", final_url="http://10.0.0.1/")})
    assert ending(backend) == ("NOT_AUTHORIZED", "closed")
    assert "read" not in backend.calls


@pytest.mark.parametrize(("status", "retryable"), [(404, False), (429, True), (503, True)])
def test_an_http_error_keeps_its_status(browse, use_context, status, retryable):
    use_context(backend=FakeBackend({URL: FakePage(status=status)}))
    result = browse(URL)
    assert (result.error.code, result.error.retryable) == ("HTTP_ERROR", retryable)
    assert (result.http_status, result.final_url) == (status, URL)


@pytest.mark.parametrize(
    ("method", "error", "expected"),
    [
        ("start", ProviderError("no browser"), ("PROVIDER_ERROR", "closed")),
        ("start", SessionUnknown("no answer"), ("SESSION_UNKNOWN", "unknown")),
        ("start", OSError("may have started"), ("PROVIDER_ERROR", "cleanup_pending")),
        ("navigate", NavigationFailed("no route"), ("NAVIGATION_FAILED", "closed")),
        ("navigate", KeyError("bug"), ("PROVIDER_ERROR", "closed")),
        ("read", SessionUnknown("lost"), ("SESSION_UNKNOWN", "closed")),
        ("end_session", OSError("lost"), ("ok", "cleanup_pending")),
    ],
)
def test_every_failure_is_typed_and_nothing_is_retried(ending, method, error, expected):
    backend = FakeBackend(before={method: error})
    assert ending(backend) == expected
    assert backend.calls.count(method) == 1


def test_an_unknown_result_stays_unknown_when_clean_up_later_succeeds(ending):
    backend = FakeBackend(before={"navigate": SessionUnknown("lost")}, confirms_closure=False)
    assert ending(backend) == ("SESSION_UNKNOWN", "unknown")
    backend.confirms_closure = True
    operation = reconcile(Operation.objects.get().pk)
    assert (operation.state, operation.result.status) == ("closed", "unknown")


def test_steps_are_counted(ending):
    assert ending(FakeBackend(), budget=Budget(max_steps=2)) == ("ok", "closed")
    assert ending(FakeBackend(), budget=Budget(max_steps=1)) == ("BUDGET_EXHAUSTED", "closed")


def test_a_late_answer_is_not_accepted(ending):
    backend = FakeBackend(before={"navigate": lambda: time.sleep(0.3)})
    assert ending(backend, budget=Budget(max_seconds=0.2)) == ("BUDGET_EXHAUSTED", "closed")
    assert "read" not in backend.calls


def test_a_context_tightens_the_budget_and_cannot_widen_it(browse, use_context):
    backend = FakeBackend({URL: "<p>word</p>" * 2_000})
    for of_context, of_call in [(600, 50_000), (50_000, 600)]:
        use_context(backend=backend, budget=Budget(max_bytes=of_context))
        result = browse(URL, budget=Budget(max_bytes=of_call))
        assert (result.status, result.truncated) == ("truncated", True)
        assert 500 < len(json.dumps(result.data, separators=(",", ":"))) <= 600


def test_data_that_does_not_match_the_schema_is_an_error(ending):
    price = {"type": "number", "x-selector": ".price"}
    schema = {"type": "object", "properties": {"price": price}, "required": ["price"]}
    assert ending(FakeBackend(), schema=schema) == ("SCHEMA_MISMATCH", "closed")


@pytest.mark.parametrize("failure", [None, ProviderError(SECRET), RuntimeError(SECRET)])
def test_secrets_are_neither_stored_nor_logged(browse, use_context, caplog, failure):
    page = f'<title>{SECRET}</title><p>{SECRET}</p><a href="/?t={quote(SECRET)}">{SECRET}</a>'
    final_url = f"{URL}?t={quote(SECRET)}"
    backend = FakeBackend({URL: FakePage(page, final_url=final_url)}, before={"read": failure})
    backend.secrets = [SECRET]
    use_context(backend=backend)
    browse(URL)
    stored = stored_text() + str([*Event.objects.values()])
    assert "[redacted]" in stored
    assert "s3cr3t" not in stored + caplog.text


def test_cookies_are_scrubbed_but_short_preferences_are_not(browse, use_context):
    cookies = [{"name": "session", "value": "abcdef123456"}, {"name": "language", "value": "en"}]
    backend = FakeBackend({URL: "<p>Token abcdef123456</p>"})
    use_context(backend=backend, storage_state={"cookies": cookies})
    assert browse(URL).data["markdown"] == "Token [redacted]"


def test_a_stored_word_does_not_rename_a_key_of_the_result(browse, use_context):
    origins = [{"origin": URL, "localStorage": [{"name": "editor", "value": "markdown"}]}]
    use_context(backend=FakeBackend({URL: "<p>Fine</p>"}), storage_state={"origins": origins})
    assert browse(URL).data["markdown"] == "Fine"
