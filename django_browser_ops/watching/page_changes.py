"""What a check of a page, of a listing or of several ``urls`` has found."""

import json
import re
from dataclasses import asdict
from typing import Any

from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.models.crawl_states import Role, Skip
from django_browser_ops.values.diff_lines import as_text
from django_browser_ops.values.result import Result
from django_browser_ops.watching import redirects, upgrades
from django_browser_ops.watching.comparing import Comparer
from django_browser_ops.watching.confirming import PageMemory
from django_browser_ops.watching.findings import Findings
from django_browser_ops.watching.readings import (
    CheckFailed,
    Reading,
    check_size,
    reading_of,
    title_of,
)

SUMMARY_LENGTH = 120

_MARKUP = re.compile(r"\]\(\S*\)|[\[\]*#`\\]")
_WAS_ABSENT = re.compile(
    r"HTTP_ERROR: .* 4(04|10)\.|ELEMENT_NOT_FOUND: .* only=|SCHEMA_MISMATCH: "
    r"|The page showed nothing to compare"
)
"""The failures by which earlier releases recorded a page that was absent."""


def findings_of(watch: Watch, check: Crawl) -> Findings:
    """Compare each page with its last value. One that fails does not hold up the others."""
    check_size(check)
    pages, failures = _Pages(watch), []
    urls = watch.urls if watch.is_by_url else [watch.url]
    for url in urls:
        try:
            pages.judge(url, _results(check, url) if watch.is_by_url else _all_results(check))
        except CheckFailed as failure:
            failures.append((url, str(failure)))
    findings = pages.findings()
    if failures:
        url, reason = failures[0]
        count = f"{len(failures):,} of {len(urls):,} pages failed. {url}: " * watch.is_by_url
        findings.failure = count + reason
    return findings


class _Pages:
    """The values and memories of a watch's pages, as one check updates them."""

    def __init__(self, watch: Watch) -> None:
        self._watch, self._comparer, self._found = watch, Comparer(watch), Findings()
        self._memories = {url: PageMemory(**each) for url, each in watch.memory.items()}
        self._values: dict[str, Any] = {}
        if watch.baseline_json:
            self._values = watch.value if watch.is_by_url else {watch.url: watch.value}
        is_sure = not watch.baseline_json or watch.failures > 1
        if is_sure and not (watch.memory or watch.urls) and _WAS_ABSENT.match(watch.failure):
            self._values[watch.url] = "" if watch.request.kind == "inspect" else None
            self._memories[watch.url] = PageMemory(absence=watch.failure)

    def judge(self, url: str, results: list[Result]) -> None:
        memory = self._memories.setdefault(url, PageMemory())
        if self._comparer.is_upgrade and url in self._values and results:
            self._learn_from_earlier_release(url, results[0], memory)
        reading = reading_of(url, results, self._watch.request, memory)
        if reading.is_direct:
            memory.was_direct, memory.title = True, title_of(results[0])
        if self._is_accepted(url, reading, memory):
            self._values[url], memory.absence = reading.value, reading.absence
            self._found.is_good = True
        elif reading.doubt:
            raise CheckFailed(f"{reading.doubt} It counts if the next check reads the same.")
        else:
            self._found.awaits_confirmation = True

    def findings(self) -> Findings:
        watch, fields = self._watch, self._found.fields
        fields["memory"] = {url: asdict(each) for url, each in self._memories.items()}
        if not self._found.is_good:
            return self._found
        value = self._values if watch.is_by_url else self._values[watch.url]
        fields["baseline_json"] = json.dumps(value, ensure_ascii=False)
        if watch.is_by_url:
            absent = sum(bool(each.absence) for each in self._memories.values())
            fields["summary"] = f"{len(value):,} pages"
            fields["absence"] = f"{absent:,} of its pages are absent." if absent else ""
        else:
            fields["absence"] = absence = self._memories[watch.url].absence
            fields["summary"] = "" if absence else _summary(value)
        return self._found

    def _learn_from_earlier_release(self, url: str, now: Result, memory: PageMemory) -> None:
        check = self._watch.last_good_check
        if check and (then := next(check.results(), None)):
            memory.was_direct = redirects.is_same_page(url, then.final_url or url)
            self._values[url] = upgrades.as_now_read(self._values[url], then, now)

    def _is_accepted(self, url: str, reading: Reading, memory: PageMemory) -> bool:
        """Return whether a reading is to be the page's value, and note any change."""
        comparer, after, is_doubtful = self._comparer, reading.value, bool(reading.doubt)
        if url not in self._values:
            if is_doubtful and not memory.confirms(
                comparer.fingerprint(after), has_lost=False, is_doubtful=True
            ):
                return False
            memory.note_same()
            return True
        before = self._values[url]
        change = comparer.change(
            url, before, after, kind=self._kind(reading, memory), memory=memory
        )
        if change is None:
            memory.note_same()
            return True
        has_lost = bool(reading.absence) or comparer.has_lost_a_field(before, after)
        if not memory.confirms(
            comparer.fingerprint(after), has_lost=has_lost, is_doubtful=is_doubtful
        ):
            return False
        comparer.remember(change, memory)
        self._found.changes.append(change)
        return True

    def _kind(self, reading: Reading, memory: PageMemory) -> str:
        if bool(reading.absence) == bool(memory.absence):
            return "changed"
        if memory.absence:
            return "added"
        return "changed" if self._comparer.is_upgrade and not reading.is_gone else "removed"


def _results(check: Crawl, url: str) -> list[Result]:
    page = check.pages.filter(role=Role.PAGE, key=PageUrl.of(url).key()).defer("record").first()
    if page and page.reason in Skip.values:
        raise CheckFailed(f"It was skipped because {Skip(page.reason).label}.")
    result = page and page.operation and page.operation.result
    return [result] if result else []


def _all_results(check: Crawl) -> list[Result]:
    for _, reason in check.skipped():
        is_cut_short = reason == Skip.ACTS and check.plan.follow == "next"
        if is_cut_short or reason in (Skip.ROBOTS, Skip.ROBOTS_UNAVAILABLE, Skip.NOFOLLOW):
            raise CheckFailed(f"A page was skipped because {Skip(reason).label}.")
    return list(check.results())


def _summary(value: Any) -> str:
    if isinstance(value, dict):
        text = ", ".join(f"{name}: {_summary(v)}" for name, v in value.items() if v is not None)
    elif isinstance(value, list):
        text = f"{len(value):,} item{'s' * (len(value) != 1)}"
    else:
        text = " ".join(_MARKUP.sub("", as_text(value)[:2_000]).split())
    return text if len(text) <= SUMMARY_LENGTH else f"{text[: SUMMARY_LENGTH - 1]}…"
