from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0005_line_index"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                fields=["request_digest", "actor_id", "outcome", "finished_at"],
                name="browser_ops_fresh",
            ),
        ),
    ]
