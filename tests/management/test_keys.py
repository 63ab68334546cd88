import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from django_browser_ops.models import ApiKey
from django_browser_ops.models.api_key import digest_of

pytestmark = pytest.mark.django_db


def key(*arguments):
    call_command("browserops", "key", *arguments, stdout=(printed := StringIO()))
    return printed.getvalue()


def test_a_key_is_printed_alone_then_listed_by_its_id_and_revoked():
    secret = key("create", "--actor", "service:a", "--name", "Two\nlines\x1b").removesuffix("\n")
    assert ApiKey.objects.get().digest == digest_of(secret)

    assert re.search(rf"\n{secret[:15]} +service:a +Two lines .* never +-\n", key("list"))
    assert "no API keys" in key("list", "--actor", "other")
    assert key("revoke", secret).startswith(f"Revoked {secret[:15]}.")
    assert "already" in key("revoke", secret[:15])


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["revoke", "bo-" + "0" * 60], "no API key 'bo-000000000000'"),
        (["create"], "--actor"),
        (["create", "--actor", " "], "blank"),
    ],
)
def test_a_mistake_is_named(arguments, says):
    with pytest.raises(CommandError, match=says):
        key(*arguments)
