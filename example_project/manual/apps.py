from django.apps import AppConfig
from django_browser_ops.signals import crawl_finished


class ManualConfig(AppConfig):
    name = "manual"

    def ready(self) -> None:
        from manual.indexing import store_passages

        crawl_finished.connect(store_passages)
