import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("django_browser_ops", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Preview",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.URLField(max_length=2000)),
                (
                    "site_port",
                    models.PositiveIntegerField(help_text="Where this site listened at the time."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Reading the page…"),
                            ("ready", "Ready"),
                            ("refused", "This link was refused"),
                            ("failed", "This page could not be read"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("title", models.TextField(blank=True)),
                ("description", models.TextField(blank=True)),
                ("site_name", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                (
                    "image",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="django_browser_ops.artifact",
                    ),
                ),
            ],
        ),
    ]
