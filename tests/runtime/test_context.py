import pytest

from django_browser_ops import Context
from django_browser_ops.errors import InvalidInput


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("source_policy", {"ports": None}),
        ("budget", 30),
        ("locale", 7),
        ("storage_state", "state.json"),
        ("storage_state", {"origins": 7}),
        ("storage_state", {"cookies": ["a=b"]}),
        ("storage_state", {"origins": [{"localStorage": {"a": "b"}}]}),
    ],
)
def test_a_wrong_field_is_named(name, value):
    with pytest.raises(InvalidInput, match=name):
        Context(actor_id="a", run_id="r", **{name: value})


def test_cookies_stay_out_of_its_repr():
    state = {"cookies": [{"name": "session", "value": "opensesame"}]}
    assert "opensesame" not in repr(Context(actor_id="a", run_id="r", storage_state=state))
