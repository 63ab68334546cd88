from django.apps import AppConfig
from django_browser_ops.signals import operation_finished


class PreviewsConfig(AppConfig):
    name = "previews"

    def ready(self) -> None:
        from previews.operations import fill_preview

        operation_finished.connect(fill_preview)
