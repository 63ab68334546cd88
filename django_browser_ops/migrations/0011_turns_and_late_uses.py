import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0010_list_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="late_uses",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="operation",
            name="behind_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="operation",
            name="behind_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("site", models.CharField(max_length=255)),
                ("login", models.CharField(blank=True, max_length=255)),
                ("marks", models.JSONField(default=list)),
                ("is_identified", models.BooleanField(default=False)),
                ("is_taken", models.BooleanField(default=False)),
                (
                    "approval",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="turns",
                        to="django_browser_ops.approval",
                    ),
                ),
                (
                    "operation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turn",
                        to="django_browser_ops.operation",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["site", "id"], name="browser_ops_turns")],
            },
        ),
    ]
