import django.db.models.deletion
from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0016_drop_result_json_and_db_defaults"),
    ]

    operations = [
        migrations.CreateModel(
            name="StartList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("urls", models.TextField()),
                ("count", models.PositiveIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveIndex(
            model_name="operation",
            name="browser_ops_line",
        ),
        # With a default, the column can be added again by a migration backwards.
        migrations.AlterField(
            model_name="host", name="paused_until", field=models.DateTimeField(default=timezone.now)
        ),
        migrations.RemoveField(
            model_name="host",
            name="paused_until",
        ),
        migrations.AddField(
            model_name="crawlsite",
            name="paused_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="crawlsite",
            name="window",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="operation",
            name="has_own_limit",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="operation",
            name="lane",
            field=models.CharField(
                choices=[("browser", "Browser"), ("fetch", "Fetch")],
                default="browser",
                max_length=8,
            ),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                fields=["state", "lane", "actor_id", "max_concurrent", "created_at"],
                name="browser_ops_line",
            ),
        ),
        migrations.AddField(
            model_name="startlist",
            name="crawl",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="start_lists",
                to="django_browser_ops.crawl",
            ),
        ),
    ]
