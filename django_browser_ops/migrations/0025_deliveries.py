import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0024_detours"),
    ]

    operations = [
        migrations.AddField(
            model_name="crawl",
            name="notify",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="operation",
            name="notify",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("actor_id", models.CharField(max_length=255, verbose_name="actor")),
                ("run_id", models.CharField(max_length=255, verbose_name="run")),
                ("pool", models.CharField(blank=True, max_length=255)),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("operation.finished", "Operation finished"),
                            ("crawl.finished", "Crawl finished"),
                            ("watch.changed", "Watch found a change"),
                            ("watch.failing", "Watch is failing"),
                        ],
                        max_length=32,
                        verbose_name="notice",
                    ),
                ),
                ("about_id", models.UUIDField()),
                ("url", models.TextField(verbose_name="URL")),
                ("address", models.TextField()),
                ("receiver", models.TextField()),
                ("payload_json", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("failures", models.PositiveIntegerField(default=0)),
                ("give_up_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True, verbose_name="error")),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="created"),
                ),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "deliveries",
                "permissions": [("resend_delivery", "Can send delivery again")],
                "abstract": False,
                "default_permissions": ("view",),
                "base_manager_name": "objects",
                "indexes": [
                    models.Index(fields=["due_at"], name="browser_ops_delivery_due"),
                    models.Index(fields=["about_id"], name="browser_ops_delivery_about"),
                    models.Index(fields=["created_at"], name="browser_ops_delivery_created"),
                ],
            },
        ),
    ]
