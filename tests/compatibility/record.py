"""Record what a release stores: its rows, its artifacts and its queued job.

Run it with that release installed: ``python -m tests.compatibility.record > format_N.json``.
"""

import json
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.serializers.json import DjangoJSONEncoder

from tests.compatibility import scenario
from tests.support.servers import Redis

CENTURY = timedelta(days=36_500).total_seconds()


def play():
    from django.contrib.auth.models import User

    from django_browser_ops import approve, cancel, enqueue, jobs, propose, run

    def perform(operation):
        jobs.perform(operation.pk, operation.actor_id, operation.run_id, operation.request_digest)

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
        json.dump(stored(Path(folder), play()), sys.stdout, cls=DjangoJSONEncoder, indent=1)


if __name__ == "__main__":
    main()
