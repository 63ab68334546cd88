import pytest

from django_browser_ops import create_api_key, revoke_api_key
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.models import ApiKey

pytestmark = pytest.mark.django_db


def test_only_the_id_and_a_hash_of_a_key_are_stored():
    key = create_api_key(actor_id="a", name="Indexer")

    stored = ApiKey.objects.values().get()
    assert (stored["id"], stored["actor_id"], stored["name"]) == (key[:15], "a", "Indexer")
    assert key[15:30] not in str(stored)


def test_a_key_is_revoked_once_by_itself_or_its_id_and_only_for_its_actor():
    key = create_api_key(actor_id="a")

    with pytest.raises(NotAuthorized) as refused:
        revoke_api_key(key, actor_id="b")
    assert key not in str(refused.value)
    assert revoke_api_key(f" {key}\n", actor_id="a") is True
    assert revoke_api_key(key[:15], actor_id="a") is False


@pytest.mark.parametrize("wrong", [{"actor_id": " "}, {"actor_id": 7}, {"name": "x" * 101}])
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(InvalidInput, match=next(iter(wrong))):
        create_api_key(**{"actor_id": "a"} | wrong)
