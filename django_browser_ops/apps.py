"""The Django app's configuration."""

from django.apps import AppConfig
from django.core import checks
from django.utils.translation import gettext_lazy as _

from django_browser_ops.checks import check_database, check_settings


class BrowserOpsConfig(AppConfig):
    """The app, which registers its system checks."""

    name = "django_browser_ops"
    verbose_name = _("Browser operations")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        checks.register(check_settings)
        checks.register(check_database)
