"""The public calls that make and revoke API keys."""

from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from django_browser_ops.errors import NotAuthorized
from django_browser_ops.models import MAX_ID_LENGTH, ApiKey
from django_browser_ops.models.api_key import ID_LENGTH, MAX_NAME_LENGTH, digest_of, new_key
from django_browser_ops.values.text import check_text


@sensitive_variables("key")
def create_api_key(*, actor_id: str, name: str = "") -> str:
    """Return a new key for the HTTP API. Only its hash is stored, so it cannot be shown again.

    Args:
        actor_id: The actor whose work the key's holder starts and sees.
        name: What the key is for, to tell it from others in a list.
    """
    key = new_key()
    ApiKey.objects.create(
        id=key[:ID_LENGTH],
        digest=digest_of(key),
        actor_id=check_text("actor_id", actor_id, max_length=MAX_ID_LENGTH),
        name=check_text("name", name, max_length=MAX_NAME_LENGTH, allow_blank=True),
    )
    return key


@sensitive_variables()
def revoke_api_key(key: str, *, actor_id: str) -> bool:
    """Refuse a key from its next request on. Returns ``False`` if it was revoked already.

    Work that it has started goes on.

    Args:
        key: The key, or its id.
        actor_id: The actor whose key it is. For any other, ``NotAuthorized`` is raised.
    """
    key_id = id_of_key(key)
    stored = ApiKey.objects.filter(
        pk=key_id, actor_id=check_text("actor_id", actor_id, max_length=MAX_ID_LENGTH)
    )
    if stored.filter(revoked_at=None).update(revoked_at=timezone.now()):
        return True
    if not stored.exists():
        raise NotAuthorized(f"This actor has no API key {key_id!r}.")
    return False


def id_of_key(key: str) -> str:
    """Return the id of a key that is given whole or by its id. The id is safe to show."""
    return check_text("key", key, max_length=MAX_ID_LENGTH).strip()[:ID_LENGTH]
