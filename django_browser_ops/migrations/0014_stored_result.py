import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0013_operation_context_digest")]

    operations = [
        migrations.CreateModel(
            name="StoredResult",
            fields=[
                (
                    "operation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stored_result",
                        serialize=False,
                        to="django_browser_ops.operation",
                    ),
                ),
                ("compressed", models.BinaryField()),
            ],
            options={"default_permissions": ()},
        ),
    ]
