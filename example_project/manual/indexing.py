"""Keep a copy of the manual fresh, and search it."""

from django_browser_ops import Chunk, watch
from django_browser_ops.models import Watch

OWNER = {"actor_id": "demo", "run_id": "manual"}


def watch_manual(url: str) -> Watch:
    return watch(**OWNER, url=url, follow="site", content="main", every=86_400)


def search_manual(query: str) -> list[Chunk]:
    docs = Watch.objects.filter(**OWNER).order_by("created_at").last()
    return docs.search(query) if docs else []
