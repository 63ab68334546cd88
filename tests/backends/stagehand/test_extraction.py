import pytest

from django_browser_ops.models import Operation
from tests.backends.stagehand.scripted import Script

pytestmark = pytest.mark.browser

PAGE = "<h1>Kettle</h1><p id=story>Made in Porto by a team of 14 people.</p>"
PROPERTIES = {
    "metadata": {"type": "string"},
    "team_size": {"type": "integer"},
    "foundedIn": {"type": "integer"},
}
ANSWER = {
    "metadata": {"quote": "Made in Porto", "value": "Porto"},
    "team_size": {"quote": "team of 14", "value": 14},
    "foundedIn": {"quote": "founded in 1987", "value": 1987},
}


def test_only_what_the_page_bears_out_is_kept(stagehand, browse, site):
    script = Script(lambda prompt: {"answer": ANSWER})
    stagehand(script.callback, consent=True)

    result = browse(site.serve("/", PAGE), schema={"type": "object", "properties": PROPERTIES})

    assert result.data == {"metadata": "Porto", "team_size": 14}
    evidence = {"source": "model", "selector": "#story", "quote": "team of 14"}
    assert result.evidence["/team_size"] == evidence
    assert "heading: Kettle" in script.prompts[0]
    assert Operation.objects.get().model_calls == len(script.prompts) == 1


def test_an_invented_value_that_is_required_is_a_mismatch(stagehand, browse, site):
    stagehand(Script(lambda prompt: {"answer": ANSWER}).callback, consent=True)
    schema = {"type": "object", "properties": PROPERTIES, "required": ["foundedIn"]}
    error = browse(site.serve("/", PAGE), schema=schema).error
    assert error.code == "SCHEMA_MISMATCH"
    assert "/foundedIn was dropped" in error.message


def test_the_contexts_model_is_paid_for_once(stagehand, browse, site):
    script = Script(lambda prompt: ANSWER)
    stagehand(model=script.model, consent=True)
    schema = {"type": "object", "properties": PROPERTIES}
    result = browse(site.serve("/", PAGE), schema=schema, instruction="Tell me of the makers")
    assert (result.data, len(script.prompts)) == ({"metadata": "Porto", "team_size": 14}, 1)


def test_a_list_with_an_unreadable_item_does_not_vanish(stagehand, browse, site):
    stagehand(Script(lambda prompt: {"answer": {"sizes": []}}).callback, consent=True)
    sizes = {"type": "array", "items": {"type": "number"}, "x-selector": "li"}
    schema = {"type": "object", "properties": {"sizes": sizes}}
    error = browse(site.serve("/", "<li>4</li><li>ask us</li>"), schema=schema).error
    assert error.code == "SCHEMA_MISMATCH"
    assert "/sizes" in error.message


def test_a_callback_is_sent_only_the_parts_that_were_asked_for(stagehand, browse, site):
    script = Script(lambda prompt: ANSWER)
    stagehand(script.callback, consent=True)
    schema = {"type": "object", "properties": PROPERTIES}
    result = browse(site.serve("/", PAGE), schema=schema, only="#story")
    assert result.data == {"metadata": "Porto", "team_size": 14}
    assert ("Porto" in script.prompts[0], "Kettle" in script.prompts[0]) == (True, False)
    assert Operation.objects.get().tokens == 730
