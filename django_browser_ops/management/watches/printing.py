"""A watch and its changes, as text for people and as JSON for programs."""

from datetime import datetime
from textwrap import indent
from typing import Any

from django.utils import timezone

from django_browser_ops.models import Change, Watch
from django_browser_ops.values.notify import shown_address
from django_browser_ops.values.written_rules import written_conditions, written_interval

_AS_STORED = ("actor_id", "run_id", "url", "urls", "state", "every", "key", "when", "ignore")
_OF_THE_LAST_CHECK = ("summary", "absence", "failure", "is_failing", "is_late")


def overview(job: Watch) -> str:
    more = f" and {len(job.urls) - 1:,} more" if job.urls[1:] else ""
    facts = {
        "State": f"{job.state}, every {written_interval(job.every)}, for {job.actor_id}",
        "Last value": job.absence or job.summary,
        "Last change": _local(job.changed_at),
        "Last check": _local(job.checked_at),
        "Failed": job.failure,
        "Late": job.lateness,
        "When": "; ".join(written_conditions(job.when)),
        "Ignore": "; ".join(job.ignore),
        "Notify": ", ".join(map(shown_address, job.notify)),
    }
    lines = (f"  {name:<12} {' '.join(text.split())}" for name, text in facts.items() if text)
    return "\n".join([f"{job.pk}  {job.url}{more}", *lines])


def change(found: Change) -> str:
    note = "" if found.is_wanted else " (not announced)"
    return f"{_local(found.created_at)}  {found.kind} {found.url}{note}\n{indent(found.text, '  ')}"


def record(job: Watch) -> dict[str, Any]:
    return {
        "id": str(job.pk),
        **{name: getattr(job, name) for name in (*_AS_STORED, *_OF_THE_LAST_CHECK)},
        "notify": [shown_address(each) for each in job.notify],
        "checked_at": job.checked_at and job.checked_at.isoformat(),
        "changed_at": job.changed_at and job.changed_at.isoformat(),
    }


def change_record(found: Change) -> dict[str, Any]:
    stored = {name: getattr(found, name) for name in ("url", "kind", "is_wanted", "diff")}
    return stored | {"created_at": found.created_at.isoformat()}


def _local(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    local = timezone.localtime(moment) if timezone.is_aware(moment) else moment
    return f"{local:%Y-%m-%d %H:%M:%S %Z}".strip()
