"""Record what a release stores: its rows, its artifacts and its queued job.

Run it with that release installed: ``python -m tests.compatibility.record N > format_N.json``.
Format 1 is commit 6a8ffb4, and format 2 is eda9cfd.
"""

import json
import sys
import tempfile
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.serializers.json import DjangoJSONEncoder

from tests.compatibility import scenario
from tests.support.servers import Redis

CENTURY = timedelta(days=36_500).total_seconds()


def perform(operation):
    from django_browser_ops import jobs

    jobs.perform(operation.pk, operation.actor_id, operation.run_id, operation.request_digest)


def play_1():
    from django.contrib.auth.models import User

    from django_browser_ops import approve, cancel, enqueue, propose, run

    for key in ("inspected", "extracted", "learned", "failed"):
        run(**scenario.arguments(key))
    cancel(enqueue(**scenario.arguments("cancelled")).pk, actor_id="user:1")
    perform(propose(**scenario.proposal("pending")).preview)
    perform((used := propose(**scenario.proposal("used"))).preview)
    perform(approve(used.pk, by=User.objects.create_superuser("reviewer")))
    scenario.backend.confirms_closure = False
    run(**scenario.arguments("abandoned"))
    settings.BROWSER_OPS["QUEUE"] = "browser"
    return enqueue(**scenario.arguments("waiting"))


def play_2():
    from django.contrib.auth.models import User

    from django_browser_ops import approve, crawl, enqueue, invoke, propose, revoke, run, watch
    from django_browser_ops.api.inline_crawls import InlineCrawl
    from django_browser_ops.testing import check_watch, perform_waiting
    from tests.compatibility import scenario_2 as shop

    settings.SECRET_KEY = shop.SECRET_KEY
    settings.BROWSER_OPS["CONTEXT_FACTORY"] = f"{shop.__name__}.context"
    run(**shop.arguments(shop.CALLS, "signed in"))
    for key in ("default render", "listed"):
        crawl(**shop.arguments(shop.CRAWLS, key))
    watches = [watch(**shop.arguments(shop.WATCHES, key)) for key in shop.WATCHES]
    ids = {key: propose(**shop.proposal(key)).pk for key in list(shop.PROPOSALS)[:-1]}
    perform_waiting()
    shop.PAGES[f"{shop.URL}stool"] = shop.PAGES[f"{shop.URL}stool"].replace("20", "18")
    for each in watches:
        check_watch(each)

    reviewer = User.objects.create_superuser("reviewer")
    for key in ("used", "standing", "used up", "last use waits"):
        approve(ids[key], by=reviewer)
    revoke(ids["revoked"], by=reviewer)
    invoke(ids["standing"], **shop.use("Ada"))
    invoke(ids["used up"], **shop.use("Bob"))
    perform_waiting()
    shop.PAGES[f"{shop.URL}basket"] = shop.PAGES[f"{shop.URL}basket"].replace("20", "90")
    perform(invoke(ids["standing"], **shop.use("Cy")))

    job = crawl(**shop.arguments(shop.CRAWLS, "unfinished"))
    InlineCrawl(job, give_up=lambda: any(True for _ in job.results())).perform()
    approve(ids["approved"], by=reviewer)
    invoke(ids["last use waits"], **shop.use("Di"))
    propose(**shop.proposal("not previewed"))
    settings.BROWSER_OPS["QUEUE"] = "browser"
    return enqueue(**shop.arguments(shop.CALLS, "waiting"))


def stored(folder, waiting):
    import django_rq

    from django_browser_ops.models import Operation

    redis = django_rq.get_connection("browser")
    files = (path for path in (folder / "browser_ops_artifacts").rglob("*") if path.is_file())
    models = apps.get_app_config("django_browser_ops").get_models()
    job = redis.hgetall(f"rq:job:{waiting.pk}")
    return {
        "rows": {model.__name__: list(model.objects.values()) for model in models},
        "results": {
            str(each.pk): each.result.to_dict() for each in Operation.objects.exclude(outcome="")
        },
        "files": {str(path.relative_to(folder)): path.read_bytes().hex() for path in files},
        "job": {name.decode(): value.hex() for name, value in job.items()},
    }


def main():
    with tempfile.TemporaryDirectory() as folder, Redis() as redis:
        settings.configure(
            BASE_DIR=folder,
            DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/db"}},
            INSTALLED_APPS=[
                "django.contrib.auth",
                "django.contrib.contenttypes",
                "django_browser_ops",
            ],
            RQ_QUEUES={"browser": redis.settings},
            BROWSER_OPS={
                "CONTEXT_FACTORY": f"{scenario.__name__}.context",
                "APPROVAL_SECONDS": CENTURY,
            },
        )
        django.setup()
        call_command("migrate", verbosity=0)
        with patch("socket.gethostname", lambda: "worker-1"):
            waiting = {"1": play_1, "2": play_2}[sys.argv[1]]()
        json.dump(stored(Path(folder), waiting), sys.stdout, cls=DjangoJSONEncoder, indent=1)


if __name__ == "__main__":
    main()
