import pytest

from django_browser_ops import Budget
from django_browser_ops.backends import StagehandBackend
from django_browser_ops.backends.stagehand.model import scrub_tree
from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import Operation
from django_browser_ops.scrubbing.redaction import Redactor
from tests.backends.stagehand.scripted import observing

pytestmark = pytest.mark.browser

COOKIE = "c00kie-of-the-login"


def test_a_callback_is_counted_and_sees_no_secret(stagehand, browse, site):
    script = observing(("button: Go", "click"))
    login = {"name": "login", "value": COOKIE, "url": site.url()}
    stagehand(script.callback, consent=True, storage_state={"cookies": [login]}, locale="de-DE")
    page = f"<p>{COOKIE}<p>{COOKIE[:9]}<a href=/>{COOKIE[9:]}</a><p><button>Go</button>"

    result = browse(site.serve("/", page), instruction="Go on")

    assert result.data["actions"] == [
        {"description": 'button "Go"', "method": "click", "selector": "button"}
    ]
    headers = site.visits[0].headers
    assert (headers["Cookie"], headers["Accept-Language"][:5]) == (f"login={COOKIE}", "de-DE")
    (prompt,) = script.prompts
    assert COOKIE[:9] not in prompt
    assert COOKIE[9:] not in prompt
    operation = Operation.objects.get()
    assert (operation.model_calls, operation.tokens) == (1, 730)


def test_without_consent_no_model_is_asked(stagehand, browse, site):
    script = observing()
    stagehand(script.callback)
    result = browse(site.serve("/", "<button>Go</button>"), instruction="Go on")
    assert [each["selector"] for each in result.data["actions"]] == ["button"]
    assert script.prompts == []


def test_a_callback_is_held_to_the_token_budget(stagehand, browse, site):
    script = observing()
    stagehand(script.callback, consent=True)
    result = browse(site.serve("/", "Hi"), instruction="Go on", budget=Budget(max_tokens=200))
    assert result.error.code == "BUDGET_EXHAUSTED"
    assert script.prompts == []


def test_a_failing_model_is_asked_once(stagehand, browse, site):
    script = observing(("no such line", "click"))
    stagehand(model=script.model, consent=True)
    assert browse(site.serve("/", "Hi"), instruction="Go on").error.code == "PROVIDER_ERROR"
    assert len(script.prompts) == 1


def test_a_named_model_is_refused_since_the_sdk_would_retry_it():
    with pytest.raises(InvalidInput, match=r"Context\.model"):
        StagehandBackend(model="openai/gpt-5")


@pytest.mark.parametrize("parts", [("open ses", "ame"), ("open", "sesame")])
def test_a_secret_is_scrubbed_across_nodes(parts):
    tree = "[0-1] text: Say\n[0-2] text: {}\n  [0-3] div\n  [0-4] link: {}\n[0-5] text: now"
    scrubbed = scrub_tree(tree.format(*parts), Redactor(["open sesame"]))
    assert scrubbed == tree.format("[redacted]", "[redacted]")
