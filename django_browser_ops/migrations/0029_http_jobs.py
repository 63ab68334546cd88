import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0028_mcp_calls"),
    ]

    operations = [
        migrations.CreateModel(
            name="HttpJob",
            fields=[
                (
                    "crawl",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="http_job",
                        serialize=False,
                        to="django_browser_ops.crawl",
                    ),
                ),
                ("is_batch", models.BooleanField(default=False)),
                ("formats", models.JSONField(default=list)),
                ("api_url", models.TextField()),
                ("events", models.JSONField(default=list)),
                ("metadata_json", models.TextField(default="{}")),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AlterField(
            model_name="delivery",
            name="type",
            field=models.CharField(
                choices=[
                    ("operation.finished", "Operation finished"),
                    ("crawl.started", "Crawl started"),
                    ("crawl.page", "Page of a crawl"),
                    ("crawl.finished", "Crawl finished"),
                    ("watch.changed", "Watch found a change"),
                    ("watch.failing", "Watch is failing"),
                ],
                max_length=32,
                verbose_name="notice",
            ),
        ),
    ]
