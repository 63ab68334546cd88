from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0012_expire_old_approvals")]

    operations = [
        migrations.AddField(
            model_name="operation",
            name="context_digest",
            field=models.CharField(blank=True, default="", max_length=64),
        ),
    ]
