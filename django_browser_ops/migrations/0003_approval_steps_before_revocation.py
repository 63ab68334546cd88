from typing import Any

from django.db import migrations, models


def copy_from_actions(apps: Any, schema_editor: Any) -> None:
    """No step follows a revocation, so an action that still exists has the right count."""
    approvals = apps.get_model("django_browser_ops", "Approval").objects
    approvals = approvals.using(schema_editor.connection.alias)
    late = approvals.filter(state="revoked", operation__steps_dispatched__gt=0)
    for pk, steps in list(late.values_list("pk", "operation__steps_dispatched")):
        approvals.filter(pk=pk).update(steps_before_revocation=steps)


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0002_operation_has_warnings")]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="steps_before_revocation",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.RunPython(copy_from_actions, migrations.RunPython.noop),
    ]
