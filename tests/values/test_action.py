import pytest

from django_browser_ops import Action
from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.action import MAX_ACTIONS, parse_actions


@pytest.mark.parametrize("key", ["a", "+", "Enter", "PageDown", "Control+a", "Alt+Shift+ArrowUp"])
def test_a_key_may_follow_modifiers(key):
    assert Action("press", "#it", [key]).arguments == (key,)


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("drag", [], "method must be one of click, fill"),
        ("click", ["twice"], "no arguments"),
        ("fill", "text", "a list with one argument"),
        ("select", [], "values or labels"),
        ("select", ["{{secret:card}}"], "only fill can use a secret"),
        ("check", ["yes"], '"false" to uncheck'),
        ("press", ["F5"], r"one of ArrowUp, .* Tab, which may follow Alt\+, .* Shift\+\.$"),
        ("press", ["enter"], "Enter"),
    ],
)
def test_a_wrong_action_is_refused_with_what_is_allowed(method, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        Action(method, "#it", arguments)


def test_a_candidate_from_inspect_is_an_action():
    candidate = {"description": "Buy", "method": "click", "selector": "#buy"}
    assert parse_actions([candidate]) == (Action("click", "#buy"),)


@pytest.mark.parametrize("actions", [[], "click", [Action("click", "a")] * (MAX_ACTIONS + 1)])
def test_the_list_is_bounded(actions):
    with pytest.raises(InvalidInput, match=f"1 to {MAX_ACTIONS} actions"):
        parse_actions(actions)
