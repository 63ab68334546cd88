from typing import Any

from django.db import migrations, models


def date_last_changes(apps: Any, schema_editor: Any) -> None:
    changes = apps.get_model("django_browser_ops", "Change").objects
    last = changes.filter(watch=models.OuterRef("pk")).order_by("-pk").values("created_at")[:1]
    watches = apps.get_model("django_browser_ops", "Watch").objects
    watches.using(schema_editor.connection.alias).update(changed_at=models.Subquery(last))


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0025_deliveries"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="watch",
            name="unconfirmed",
        ),
        migrations.AddField(
            model_name="change",
            name="is_wanted",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="watch",
            name="absence",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="watch",
            name="changed_at",
            field=models.DateTimeField(null=True, verbose_name="last change"),
        ),
        migrations.AddField(
            model_name="watch",
            name="ignore",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="watch",
            name="is_recheck_wanted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="watch",
            name="kept_interval",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="watch",
            name="memory",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="watch",
            name="notify",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="watch",
            name="reader_version",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="watch",
            name="started_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="watch",
            name="summary",
            field=models.TextField(blank=True, verbose_name="last value"),
        ),
        migrations.AddField(
            model_name="watch",
            name="urls",
            field=models.JSONField(blank=True, default=list, verbose_name="URLs"),
        ),
        migrations.AddField(
            model_name="watch",
            name="when",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AlterField(
            model_name="watch",
            name="state",
            field=models.CharField(
                choices=[("active", "Active"), ("paused", "Paused"), ("cancelled", "Cancelled")],
                default="active",
                max_length=16,
            ),
        ),
        migrations.RunPython(date_last_changes, migrations.RunPython.noop),
    ]
