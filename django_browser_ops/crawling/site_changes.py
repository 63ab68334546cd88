"""What a check of a whole site has found: a change for each page that differs."""

import json
from collections.abc import Iterator
from typing import Any

from django_browser_ops.crawling.readings import CheckFailed, check_size, checked_value, diff_of
from django_browser_ops.models import Change, Crawl, StoredResult, Watch
from django_browser_ops.models.crawl_states import FINAL, READ, Role, Skip
from django_browser_ops.values.joining import value_of
from django_browser_ops.values.result import Result


def changes_of(watch: Watch, check: Crawl) -> list[Change]:
    """Return a check's unsaved changes. Raise ``CheckFailed`` if its start could not be read."""
    check_size(check)
    _check_start(check)
    if check.since_id is None:
        return []
    is_markdown, changes = check.request.kind == "inspect", []
    absent = "" if is_markdown else None
    for kind, url, *results in _differing_pages(check):
        before, after = (value_of(each, is_markdown) if each else absent for each in results)
        if (diff := diff_of(watch, before, after, name=url)) or kind != "changed":
            stored = {"before_json": before, "after_json": after, "diff_json": diff}
            texts = {name: json.dumps(each, ensure_ascii=False) for name, each in stored.items()}
            changes.append(Change(watch=watch, kind=kind, url=url, **texts))
    return changes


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
