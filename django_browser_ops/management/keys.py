"""``manage.py browserops key``, which makes, lists and revokes API keys."""

from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.core.management.base import CommandError, OutputWrapper
from django.utils import timezone

from django_browser_ops.api.keys import create_api_key, id_of_key, revoke_api_key
from django_browser_ops.management.console import printable
from django_browser_ops.models import ApiKey


def add_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    creating = verbs.add_parser("create", help="Print a new key. It cannot be shown again.")
    creating.add_argument("--actor", required=True, help="Whose work its holder starts and sees.")
    creating.add_argument("--name", default="", help="What it is for.")
    listing = verbs.add_parser("list", help="List the keys, and when each was last used.")
    listing.add_argument("--actor", help="Only this actor's.")
    revoking = verbs.add_parser("revoke", help="Refuse a key from now on.")
    revoking.add_argument("id", help="Its id in the list, or the whole key.")


def perform(options: dict[str, Any], stdout: OutputWrapper) -> None:
    if options["verb"] == "create":
        stdout.write(create_api_key(actor_id=options["actor"], name=options["name"]))
    elif options["verb"] == "revoke":
        stdout.write(_revoke(id_of_key(options["id"])))
    else:
        stdout.write(_table(options["actor"]))


def _revoke(key_id: str) -> str:
    if (key := ApiKey.objects.filter(pk=key_id).first()) is None:
        raise CommandError(f"There is no API key {key_id!r}. See `browserops key list`.")
    if revoke_api_key(key.pk, actor_id=key.actor_id):
        return f"Revoked {key}. Work that it has started goes on."
    return f"{key} was revoked already."


def _table(actor_id: str | None) -> str:
    keys = ApiKey.objects.order_by("created_at")
    rows = [_row(key) for key in (keys.filter(actor_id=actor_id) if actor_id else keys)]
    if not rows:
        return "There are no API keys. Make one with `browserops key create --actor NAME`."
    rows.insert(0, ["ID", "Actor", "Name", "Created", "Last used", "Revoked"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(key: ApiKey) -> list[str]:
    texts = (" ".join(printable(text).split()) or "-" for text in (key.actor_id, key.name))
    used = _minute(key.last_used_at) or "never"
    return [key.pk, *texts, _minute(key.created_at), used, _minute(key.revoked_at) or "-"]


def _minute(moment: datetime | None) -> str:
    if moment is None:
        return ""
    return f"{timezone.localtime(moment) if timezone.is_aware(moment) else moment:%Y-%m-%d %H:%M}"
