from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("shop", "0002_offer")]

    operations = [
        migrations.AddField(
            model_name="order", name="address", field=models.CharField(blank=True, max_length=200)
        ),
    ]
