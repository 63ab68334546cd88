"""The public call that forgets a login's stored session."""

from django_browser_ops.models import MAX_ID_LENGTH, StoredLogin
from django_browser_ops.values.arguments import parse_login_name
from django_browser_ops.values.text import check_text


def forget_login(name: str, *, actor_id: str) -> bool:
    """Delete a login's stored session, and end its pause. Returns whether anything was stored.

    The next operation that names it signs in. The site is not told, so its side of the session
    lasts until it expires. No result that it has read is used again for ``max_age``.

    Args:
        name: The login's name in ``Context.logins``.
        actor_id: The actor whose session it is.
    """
    stored = StoredLogin.objects.filter(
        name=parse_login_name(name, name="name"),
        actor_id=check_text("actor_id", actor_id, max_length=MAX_ID_LENGTH),
    )
    return bool(stored.delete()[0])
