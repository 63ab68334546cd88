from django.apps import AppConfig
from django_browser_ops.signals import watch_changed


class PricesConfig(AppConfig):
    name = "prices"

    def ready(self) -> None:
        from prices.watching import mail_the_change

        watch_changed.connect(mail_the_change)
