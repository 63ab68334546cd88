"""Expires the open approvals whose previews lack what the guard compares a page with."""

import json
from typing import Any

from django.db import migrations
from django.db.models import F, Q
from django.db.models.functions import Now

PREVIEW_VERSION = 2
BATCH = 100


def expire_old_approvals(apps: Any, schema_editor: Any) -> None:
    approvals = apps.get_model("django_browser_ops", "Approval").objects
    approvals = approvals.using(schema_editor.connection.alias)
    invocations = apps.get_model("django_browser_ops", "Invocation").objects.using(approvals.db)
    has_open_use = Q(pk__in=invocations.filter(operation__outcome="").values("approval"))
    has_more_to_do = Q(operation__outcome="") | Q(uses__gt=F("uses_taken")) | has_open_use
    is_open = Q(state="pending") | (Q(state="approved") & has_more_to_do)
    previewed = approvals.filter(is_open, expires_at__gt=Now(), preview__outcome="ok")
    rest = previewed = previewed.order_by("pk").values_list("pk", "preview__result_json")
    while batch := list(rest[:BATCH]):
        old = [pk for pk, result in batch if _version_of(result) != PREVIEW_VERSION]
        approvals.filter(pk__in=old).update(expires_at=Now())
        rest = previewed.filter(pk__gt=batch[-1][0])


def _version_of(result_json: str) -> object:
    return (json.loads(result_json).get("data") or {}).get("version")


class Migration(migrations.Migration):
    atomic = False  # Each batch commits, and running it again does no harm.

    dependencies = [
        ("django_browser_ops", "0011_turns_and_late_uses"),
    ]

    operations = [
        migrations.RunPython(expire_old_approvals, migrations.RunPython.noop),
    ]
