from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0019_compress_links")]

    operations = [
        migrations.AddField(
            model_name="crawlpage",
            name="is_from_a_copy",
            field=models.BooleanField(default=False),
        ),
    ]
