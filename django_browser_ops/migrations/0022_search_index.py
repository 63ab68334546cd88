import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0021_change_of_a_page"),
    ]

    operations = [
        migrations.CreateModel(
            name="PageIndex",
            fields=[
                (
                    "operation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search_index",
                        serialize=False,
                        to="django_browser_ops.operation",
                    ),
                ),
                ("passages", models.BinaryField()),
                ("language", models.CharField(max_length=32)),
                ("stems", models.TextField()),
                ("lengths", models.TextField()),
                ("embedded_by", models.CharField(blank=True, max_length=64)),
                ("vectors", models.BinaryField(default=b"")),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="IndexTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                (
                    "crawl",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="index_task",
                        to="django_browser_ops.crawl",
                    ),
                ),
                (
                    "operation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="index_task",
                        to="django_browser_ops.operation",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["due_at"], name="browser_ops_index_due")],
            },
        ),
        migrations.CreateModel(
            name="EmbeddedPassage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=32)),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embedded",
                        to="django_browser_ops.pageindex",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["digest"], name="browser_ops_passage_digest")],
            },
        ),
    ]
