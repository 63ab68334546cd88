from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0022_search_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="crawlpage",
            name="has_button",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="crawlpage",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("running", "Running"),
                    ("ok", "OK"),
                    ("truncated", "Truncated"),
                    ("error", "Error"),
                    ("unknown", "Unknown"),
                    ("skipped", "Skipped"),
                    ("alias", "Alias"),
                    ("absent", "Absent"),
                ],
                default="waiting",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="earlierpage",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("running", "Running"),
                    ("ok", "OK"),
                    ("truncated", "Truncated"),
                    ("error", "Error"),
                    ("unknown", "Unknown"),
                    ("skipped", "Skipped"),
                    ("alias", "Alias"),
                    ("absent", "Absent"),
                ],
                max_length=16,
            ),
        ),
    ]
