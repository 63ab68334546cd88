from typing import Any

from django.db import migrations, models
from django.db.models import F, OuterRef, Subquery, Value
from django.db.models.functions import Coalesce, Substr

APPROVED_BY = "Approved by "


def name_approvers(apps: Any, schema_editor: Any) -> None:
    """A revocation used to replace the approver's name, which the action's timeline may have."""
    alias = schema_editor.connection.alias
    approvals = apps.get_model("django_browser_ops", "Approval").objects.using(alias)
    events = apps.get_model("django_browser_ops", "Event").objects.using(alias)
    unnamed = approvals.filter(approved_by="")
    unnamed.filter(state="approved").update(approved_by=F("decided_by"))
    first = events.filter(operation=OuterRef("operation"), cause__startswith=APPROVED_BY)
    name = Subquery(first.values(name=Substr("cause", len(APPROVED_BY) + 1))[:1])
    unnamed.filter(state="revoked").update(approved_by=Coalesce(name, Value("")))


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0008_logins_and_flows")]

    operations = [
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["state", "created_at"], name="browser_ops_by_decision"),
        ),
        migrations.RunPython(name_approvers, migrations.RunPython.noop, elidable=True),
    ]
