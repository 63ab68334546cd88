from django.db import migrations, models
from django.db.models.functions import Lower


class Migration(migrations.Migration):
    dependencies = [
        ("django_browser_ops", "0009_approval_state_index"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                condition=models.Q(("has_warnings", True)),
                fields=["created_at"],
                name="browser_ops_warned",
            ),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                condition=models.Q(("error_code", "CANCELLED")),
                fields=["created_at"],
                name="browser_ops_cancelled",
            ),
        ),
        migrations.AddIndex(
            model_name="operation",
            index=models.Index(
                Lower("actor_id"), models.F("created_at"), name="browser_ops_by_actor"
            ),
        ),
    ]
