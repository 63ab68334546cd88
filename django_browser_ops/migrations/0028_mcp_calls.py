from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0027_api_keys"),
    ]

    operations = [
        migrations.CreateModel(
            name="McpCall",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "abstract": False,
                "base_manager_name": "objects",
            },
        ),
    ]
