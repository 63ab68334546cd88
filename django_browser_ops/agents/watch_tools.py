"""The tools for watches. Their docstrings are written for the model that calls them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.utils.text import Truncator

from django_browser_ops import api
from django_browser_ops.agents.replies import NOTICE, Reply
from django_browser_ops.agents.work import Work
from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import Change, Watch
from django_browser_ops.monitoring import live_workers
from django_browser_ops.values.diff_lines import as_text
from django_browser_ops.values.urls import complete_url
from django_browser_ops.values.written_rules import (
    parse_conditions,
    parse_interval,
    written_conditions,
    written_interval,
)

SHORTEST_INTERVAL = 300
WATCHES_IN_A_PART = 20
CHANGES_SHOWN = 5
CHANGE_CHARS = 1_000
VALUE_CHARS = 3_000


@dataclass(frozen=True, slots=True, kw_only=True)
class WatchTools:
    """The tools for one actor's watches. ``BrowserTools`` documents what the host allows."""

    work: Work
    schemas: Mapping[str, Any]
    render: str
    most: int
    notify: Sequence[str]

    @property
    def functions(self) -> list[Callable[..., Reply]]:
        return [
            self.watch_page,
            self.list_watches,
            self.read_watch,
            self.change_watch,
            self.cancel_watch,
        ]

    def watch_page(
        self,
        url: str,
        every: str = "1h",
        only: str | None = None,
        extract: str | None = None,
        key: str | None = None,
        when: list[str] | None = None,
        ignore: list[str] | None = None,
        login: str | None = None,
    ) -> Reply:
        """Check a page again and again, also after this conversation, and record its changes.

        Args:
            url: The page's address.
            every: Such as 30m, 12h or 7d. At least 5m.
            only: CSS selectors, joined by commas, of the parts to watch.
            extract: To watch data and not text, the NAME of one of the extract_NAME tools.
            key: The property that identifies the items of a list in that data.
            when: Announce only such changes of that data: "price falls", "price rises",
                "price below 10", "price above 10", "in_stock becomes true". One for a property.
            ignore: Regular expressions for text that is no change.
            login: To read signed in, if the host has named a login.
        """
        name = extract.removeprefix("extract_") if isinstance(extract, str) else extract
        if name and name not in list(self.schemas):
            raise InvalidInput(f"extract must be one of: {', '.join(self.schemas) or 'none'}.")
        job = self.work.watch(
            most=self.most,
            notify=self.notify,
            url=complete_url(url) if isinstance(url, str) else url,
            only=only or None,
            schema=self.schemas[name] if name else None,
            key=key or None,
            render=self.render,
            **self.work.allowed_login(login),
            **_rules(every, when, ignore),
        )
        advice = "The host's addresses are told of changes." if job.notify else "Nobody is told."
        if not live_workers():
            advice += " No worker is running, so nothing is checked yet. Tell the user."
        return _reply(job) | {"next": f"{advice} Call read_watch later for its changes."}

    def list_watches(self, part: int = 1) -> Reply:
        """List the watches that are not cancelled, the newest first.

        Args:
            part: Which part of a long list, from 1.
        """
        if type(part) is not int or not 1 <= part <= 10_000:
            raise InvalidInput("part must be from 1 to 10,000.")
        live = self.work.watches().filter(cancelled_at=None).defer("baseline_json", "memory")
        allowed = (
            job
            for job in live.order_by("-created_at").iterator()
            if job.request.login in (None, *self.work.logins)
        )
        start = (part - 1) * WATCHES_IN_A_PART
        found = list(islice(allowed, start, start + WATCHES_IN_A_PART + 1))
        listed = [_facts(job) | _readings(job) for job in found[:WATCHES_IN_A_PART]]
        reply = {"status": "ok", "notice": NOTICE, "untrusted": {"watches": listed}}
        more = {"next": f"For more, call list_watches with part={part + 1}."}
        return reply | (more if found[WATCHES_IN_A_PART:] else {})

    def read_watch(self, watch_id: str) -> Reply:
        """Return a watch's last value and its latest changes, with [-removed-] and {+added+} words.

        Args:
            watch_id: From the reply of watch_page or list_watches.
        """
        job = self.work.own_watch(watch_id)
        latest = job.changes.defer("before_json", "after_json").order_by("-pk")[:CHANGES_SHOWN]
        reply = _reply(job)
        if not job.is_of_a_site and (value := job.value) is not None:
            reply["untrusted"]["value"] = Truncator(as_text(value)).chars(VALUE_CHARS)
        reply["untrusted"]["changes"] = [_change(each) for each in latest]
        return reply

    def change_watch(
        self,
        watch_id: str,
        every: str | None = None,
        paused: bool | None = None,
        when: list[str] | None = None,
        ignore: list[str] | None = None,
        check_now: bool = False,
    ) -> Reply:
        """Change, pause or resume a watch, or have it checked now. What you leave out is kept.

        Args:
            watch_id: From the reply of watch_page or list_watches.
            every: As for watch_page.
            paused: true pauses it, and false resumes it.
            when: Replaces its conditions. An empty list removes them.
            ignore: Replaces its patterns. An empty list removes them.
            check_now: Make a check due. Call read_watch later for what it found.
        """
        job = self.work.own_watch(watch_id)
        if check_now and (job.is_paused if paused is None else paused):
            raise InvalidInput("A paused watch is not checked. Pass paused=false too.")
        changes = _rules(every, when, ignore)
        if paused is not None:
            changes["paused"] = paused
        job = api.update_watch(job.pk, actor_id=job.actor_id, **changes)
        return _reply(api.recheck_watch(job.pk, actor_id=job.actor_id) if check_now else job)

    def cancel_watch(self, watch_id: str) -> Reply:
        """End a watch for good, if the user asks for that. Its changes can still be read.

        Args:
            watch_id: From the reply of watch_page or list_watches.
        """
        job = self.work.own_watch(watch_id)
        return _reply(api.cancel_watch(job.pk, actor_id=job.actor_id))


def _rules(every: str | None, when: list[str] | None, ignore: list[str] | None) -> dict[str, Any]:
    """Return those that are given, as arguments of ``watch`` and ``update_watch``."""
    rules: dict[str, Any] = {} if ignore is None else {"ignore": ignore}
    if when is not None:
        rules["when"] = parse_conditions(when if isinstance(when, list | tuple) else [when])
    if every is not None:
        rules["every"] = parse_interval(str(every))
        if rules["every"] < SHORTEST_INTERVAL:
            raise InvalidInput(f"every must be at least {written_interval(SHORTEST_INTERVAL)}.")
    return rules


def _reply(job: Watch) -> Reply:
    rules = {"when": written_conditions(job.when), "ignore": job.ignore}
    return {"status": "ok", **_facts(job), **rules, "notice": NOTICE, "untrusted": _readings(job)}


def _facts(job: Watch) -> Reply:
    return {
        "watch_id": str(job.pk),
        "state": job.state,
        "every": written_interval(job.every),
        "is_late": job.is_late,
        "last_check": job.checked_at and job.checked_at.isoformat(timespec="seconds"),
        "last_change": job.changed_at and job.changed_at.isoformat(timespec="seconds"),
    }


def _readings(job: Watch) -> Reply:
    """Return what may quote a page."""
    texts = {"url": job.url, "value": job.summary, "absent": job.absence, "failure": job.failure}
    return {name: Truncator(text).chars(300) for name, text in texts.items() if text}


def _change(change: Change) -> Reply:
    return {
        "found": change.created_at.isoformat(timespec="seconds"),
        "url": Truncator(change.url).chars(300),
        "kind": change.kind,
        "announced": change.is_wanted,
        "diff": Truncator(change.text).chars(CHANGE_CHARS),
    }
