from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("django_browser_ops", "0023_buttons_and_absent_sitemaps")]

    operations = [migrations.RenameField("crawlpage", "links", "detours")]
