from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="operation",
            name="has_warnings",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
