from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0015_move_results")]

    operations = [
        # First, because SQLite copies a table to alter one of its fields.
        migrations.RemoveField(model_name="operation", name="result_json"),
        migrations.AlterField(
            model_name="operation", name="has_warnings", field=models.BooleanField(default=False)
        ),
        migrations.AlterField(
            model_name="approval",
            name="approved_by",
            field=models.CharField(blank=True, default="", max_length=255),
        ),
        migrations.AlterField(
            model_name="approval",
            name="steps_before_revocation",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="approval", name="uses_taken", field=models.PositiveIntegerField(default=0)
        ),
        migrations.AlterField(
            model_name="artifact",
            name="name",
            field=models.CharField(blank=True, default="", max_length=255),
        ),
    ]
