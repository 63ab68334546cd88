import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0017_lanes_and_site_windows"),
    ]

    operations = [
        migrations.AddField(
            model_name="crawl",
            name="since_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="crawlpage",
            name="comparison",
            field=models.CharField(
                blank=True,
                choices=[("", "New"), ("same", "Same"), ("changed", "Changed")],
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="crawlpage",
            name="record",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="watch",
            name="last_good_check",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="django_browser_ops.crawl",
            ),
        ),
        migrations.CreateModel(
            name="EarlierPage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("url", models.TextField(verbose_name="URL")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("ok", "OK"),
                            ("truncated", "Truncated"),
                            ("error", "Error"),
                            ("unknown", "Unknown"),
                            ("skipped", "Skipped"),
                            ("alias", "Alias"),
                        ],
                        max_length=16,
                    ),
                ),
                ("record", models.BinaryField(null=True)),
                (
                    "fate",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("stale", "Stale"),
                            ("changed", "Changed"),
                            ("removed", "Removed"),
                        ],
                        default="open",
                        max_length=8,
                    ),
                ),
                (
                    "crawl",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_pages",
                        to="django_browser_ops.crawl",
                    ),
                ),
                (
                    "operation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="django_browser_ops.operation",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("crawl", "key"), name="browser_ops_one_earlier_page"
                    )
                ],
            },
        ),
    ]
