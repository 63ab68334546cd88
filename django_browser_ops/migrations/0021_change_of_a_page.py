from typing import Any

from django.db import migrations, models


def name_the_pages(apps: Any, schema_editor: Any) -> None:
    watches, changes = (
        apps.get_model("django_browser_ops", name).objects.using(schema_editor.connection.alias)
        for name in ("Watch", "Change")
    )
    changes.update(url=models.Subquery(watches.filter(pk=models.OuterRef("watch")).values("url")))


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0020_pages_from_copies"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="kind",
            field=models.CharField(default="changed", max_length=8),
        ),
        migrations.AddField(
            model_name="change",
            name="url",
            field=models.TextField(blank=True, verbose_name="URL"),
        ),
        migrations.RunPython(name_the_pages, migrations.RunPython.noop),
    ]
