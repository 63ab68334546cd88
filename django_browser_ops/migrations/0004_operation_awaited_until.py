from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0003_approval_steps_before_revocation"),
    ]

    operations = [
        migrations.AddField(
            model_name="operation",
            name="awaited_until",
            field=models.DateTimeField(null=True),
        ),
    ]
