"""What a check of a whole site has found: a change for each page that differs."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django_browser_ops.models import Crawl, StoredResult, Watch
from django_browser_ops.models.crawl_states import FAILED, FINAL, READ, Role, Skip
from django_browser_ops.values.joining import value_of
from django_browser_ops.values.result import Result
from django_browser_ops.watching.comparing import Comparer
from django_browser_ops.watching.confirming import PageMemory
from django_browser_ops.watching.findings import Findings
from django_browser_ops.watching.readings import CheckFailed, check_size, checked_value

MAX_HELD = 200
"""How many changes may wait for another check. Each keeps its page's text in the watch's row."""


def findings_of(watch: Watch, check: Crawl) -> Findings:
    """Return what a check has found. Raise ``CheckFailed`` if its start could not be read."""
    check_size(check)
    _check_start(check)
    count = sum(rows.count() for rows in check.standing_pages())
    fields: dict[str, Any] = {"baseline_json": "", "summary": f"{count:,} page{'s' * (count != 1)}"}
    findings = Findings(fields=fields, is_good=True)
    if check.since_id is None:
        return findings
    pages = _Pages(watch, findings)
    for url, before, after in pages.to_judge(check):
        pages.judge(url, before, after)
    fields["memory"] = pages.memory()
    return findings


class _Pages:
    """The memories of the pages that have changed lately, as one check updates them."""

    def __init__(self, watch: Watch, findings: Findings) -> None:
        self._comparer, self._found = Comparer(watch), findings
        self._is_markdown = watch.request.kind == "inspect"
        self._memories = {url: PageMemory(**each) for url, each in watch.memory.items()}
        self._room = MAX_HELD

    def to_judge(self, check: Crawl) -> Iterator[tuple[str, Any, Any]]:
        """Yield a URL, its last recorded value and its present one. ``None`` is absent."""
        left = {url: each.held_values for url, each in self._memories.items()}
        for kind, url, *results in _differing_pages(check):
            # A new release may find other links, so only the site's own word on a page counts then.
            may_be_ours = self._comparer.is_upgrade and kind != "changed"
            if may_be_ours and not check.pages.filter(url=url, state__in=FAILED).exists():
                continue
            before, after = (each and value_of(each, self._is_markdown) for each in results)
            held = left.pop(url, None)
            yield url, held[0] if held else before, after
        for url, held in left.items():
            before, after = held or (None, None)
            yield url, before, after

    def judge(self, url: str, before: Any, after: Any) -> None:
        comparer, memory = self._comparer, self._memories.setdefault(url, PageMemory())
        memory.held_values = None
        kind = "added" if before is None else "removed" if after is None else "changed"
        old, new = ("" if each is None and self._is_markdown else each for each in (before, after))
        change = before != after and comparer.change(url, old, new, kind=kind, memory=memory)
        if not change:
            memory.note_same()
            return
        is_gone = kind == "removed"
        is_confirmed = memory.confirms(
            comparer.fingerprint(new), has_lost=is_gone, is_doubtful=False
        )
        if is_confirmed or not self._room:
            comparer.remember(change, memory)
            self._found.changes.append(change)
        else:
            memory.held_values, self._room = [before, after], self._room - 1
            # A page that only flips is not worth another crawl of the site.
            self._found.awaits_confirmation |= is_gone and not memory.flips

    def memory(self) -> dict[str, Any]:
        return {url: asdict(each) for url, each in self._memories.items() if each.is_needed}


def _check_start(check: Crawl) -> None:
    for start in check.pages.filter(is_start=True).defer("record"):
        if start.reason in Skip.values and start.reason != Skip.DUPLICATE:
            raise CheckFailed(f"The start was skipped because {Skip(start.reason).label}.")
        # With a schema, an index may lack the data that the pages behind it have.
        result = _result_of(start) if start.state in FINAL else None
        if result and check.request.kind == "inspect" and start.role == Role.PAGE:
            checked_value(result, is_markdown=True, may_be_cut=True)
    if not check.pages.filter(role=Role.PAGE, state__in=READ).exists():
        failed = check.pages_in(*FINAL).exclude(reason="").first()
        error = (result := failed and _result_of(failed)) and result.error
        raise CheckFailed(f"{error.code}: {error.message}" if error else "No page was read.")


def _differing_pages(check: Crawl) -> Iterator[tuple[str, str, Result | None, Result | None]]:
    """Yield the kind, the URL, and the results before and after."""
    for kind, rows in check.changed_pages().items():
        for page in rows.defer("record"):
            if kind == "removed":
                yield kind, page.url, _result_of(page), None
            else:
                earlier = check.earlier_pages.filter(key=page.key).defer("record")
                before = _result_of(earlier.first()) if kind == "changed" else None
                yield kind, page.url, before, _result_of(page)


def _result_of(row: Any) -> Result | None:
    # By its key, so that the row does not keep the result in memory.
    found = row and StoredResult.objects.filter(pk=row.operation_id).first()
    return found.result if found else None
