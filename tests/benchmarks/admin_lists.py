"""The admin's lists with a million operations, against the same with a thousand."""

import argparse
import statistics
import time
from datetime import timedelta

from django.conf import settings

from tests.benchmarks.deployment import deployment

OPERATIONS, APPROVALS = (f"/admin/django_browser_ops/{name}/" for name in ("operation", "approval"))
QUERIES = (
    *("", "outcome=error", "outcome=cancelled", "outcome=error&finished=day", "kind=extract"),
    *(
        "state__exact=closed",
        "actor_id=user:1",
        "actor_id=nobody",
        "attention=needed",
        "attention=warnings",
    ),
    *("q=shop", "q=nowhere", "q=http+error"),
)
PAGES = [f"{OPERATIONS}?{query}" for query in QUERIES]
PAGES += [f"{APPROVALS}?{query}" for query in ("", "state__exact=pending", "q=nowhere")]


def add_rows(count, *, days_ago):
    """Add operations of which a tenth failed and a tenth are previews with an approval."""
    from django.db import connection
    from django.utils import timezone

    from django_browser_ops import Action, enqueue, propose
    from django_browser_ops.backends import FakePage
    from django_browser_ops.models import Approval, Operation
    from django_browser_ops.testing import fake_browser, perform_waiting
    from tests.support.rows import copy_operation

    who, url = {"actor_id": "user:1", "run_id": f"run:{days_ago}"}, "http://127.0.0.1/shop/"
    with fake_browser({url: "<button>Buy</button>", f"{url}gone": FakePage(status=404)}):
        read, failed = (enqueue(**who, kind="inspect", url=each) for each in (url, f"{url}gone"))
        approval = propose(**who, url=url, actions=[Action("click", "button")])
        perform_waiting()
        assert (read.wait(1).status, failed.wait(1).error.code) == ("ok", "HTTP_ERROR")
    then = timezone.now() - timedelta(days=days_ago)
    own = Operation.objects.filter(run_id=who["run_id"])
    own.update(created_at=then, finished_at=then)
    for operation, tenths in ((read, 8), (failed, 1), (approval.preview, 1)):
        copy_operation(operation, count * tenths // 10)
    previews = own.filter(kind="preview", proposal=None).values_list("pk", flat=True)
    times = {"created_at": then, "expires_at": then + timedelta(hours=1)}
    Approval.objects.bulk_create(
        (Approval(preview_id=pk, url=url, **who, **times) for pk in previews), batch_size=500
    )
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")


def milliseconds(client, page):
    times = []
    for _ in range(7):
        started = time.perf_counter()
        assert client.get(page).status_code == 200, page
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    with deployment(postgresql=options.postgresql, with_admin=True):
        from django.contrib.auth.models import User
        from django.test import Client

        settings.ALLOWED_HOSTS = ["testserver"]
        (client := Client()).force_login(User.objects.create_superuser("admin"))
        add_rows(1_000, days_ago=0)
        few = [milliseconds(client, page) for page in PAGES]
        for day in range(1, 101):
            add_rows(options.rows // 100, days_ago=day)
        print(f"| List | ms with 1,000 | With {options.rows:,} | Ratio |\n" + "| --- " * 4 + "|")
        for page, before in zip(PAGES, few, strict=True):
            after, name = milliseconds(client, page), page.split("/", 3)[3]
            print(f"| {name} | {before:.0f} | {after:.0f} | {after / before:.1f} |", flush=True)


if __name__ == "__main__":
    main()
