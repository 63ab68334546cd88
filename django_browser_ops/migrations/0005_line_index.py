from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0004_operation_awaited_until"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="operation",
            name="browser_ops_backlog",
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                fields=["state", "actor_id", "max_concurrent", "created_at"],
                name="browser_ops_line",
            ),
        ),
    ]
