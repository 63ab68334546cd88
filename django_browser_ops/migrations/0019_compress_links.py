"""Compresses the links of each page into its record, and names each watch's last good check."""

import json
import zlib
from collections.abc import Iterator
from typing import Any

from django.db import migrations, transaction
from django.db.models import OuterRef, Subquery

BATCH = 500
FINAL = ("ok", "truncated", "error", "unknown")


def compress_links(apps: Any, schema_editor: Any) -> None:
    pages = _table(apps, schema_editor, "CrawlPage").filter(role="page", state__in=FINAL)
    for batch in _batches(pages.filter(record=None), "links", "fingerprint"):
        with transaction.atomic(using=pages.db):
            for pk, links, fingerprint in batch:
                values = {
                    "pages": links.removeprefix("nofollow").split(),
                    "is_nofollow": links.startswith("nofollow"),
                    "fingerprint": fingerprint,
                }
                record = zlib.compress(json.dumps(values).encode())
                pages.filter(pk=pk).update(links="", record=record)


def expand_links(apps: Any, schema_editor: Any) -> None:
    pages = _table(apps, schema_editor, "CrawlPage")
    for batch in _batches(pages.exclude(record=None), "record"):
        with transaction.atomic(using=pages.db):
            for pk, record in batch:
                values = json.loads(zlib.decompress(record))
                lines = ["nofollow"] * values.get("is_nofollow", False) + values.get("pages", [])
                pages.filter(pk=pk).update(links="\n".join(lines), record=None)


def name_last_good_checks(apps: Any, schema_editor: Any) -> None:
    # Which check was good is known only of a watch whose last one did not fail.
    checks = _table(apps, schema_editor, "Crawl").filter(
        watch=OuterRef("pk"), state="finished", finished_at__lte=OuterRef("checked_at")
    )
    watches = _table(apps, schema_editor, "Watch").filter(failures=0, last_good_check=None)
    watches.update(last_good_check=Subquery(checks.order_by("-created_at").values("pk")[:1]))


def _table(apps: Any, schema_editor: Any, name: str) -> Any:
    return apps.get_model("django_browser_ops", name).objects.using(schema_editor.connection.alias)


def _batches(rows: Any, *columns: str) -> Iterator[list[Any]]:
    rest = rows = rows.order_by("pk").values_list("pk", *columns)
    while batch := list(rest[:BATCH]):
        yield batch
        rest = rows.filter(pk__gt=batch[-1][0])


class Migration(migrations.Migration):
    atomic = False  # Each batch commits, and running it again does no harm.

    dependencies = [("django_browser_ops", "0018_earlier_pages")]

    operations = [
        migrations.RunPython(compress_links, expand_links),
        migrations.RunPython(name_last_good_checks, migrations.RunPython.noop),
    ]
