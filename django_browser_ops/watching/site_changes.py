"""What a check of a whole site has found: a change for each page that differs."""

from collections.abc import Iterator
from typing import Any

from django_browser_ops.models import Crawl, StoredResult, Watch
from django_browser_ops.models.crawl_states import FAILED, FINAL, READ, Role, Skip
from django_browser_ops.values.joining import value_of
from django_browser_ops.values.result import Result
from django_browser_ops.watching.comparing import Comparer
from django_browser_ops.watching.findings import Findings
from django_browser_ops.watching.readings import CheckFailed, check_size, checked_value


def findings_of(watch: Watch, check: Crawl) -> Findings:
    """Return what a check has found. Raise ``CheckFailed`` if its start could not be read."""
    check_size(check)
    _check_start(check)
    count = sum(rows.count() for rows in check.standing_pages())
    fields = {"baseline_json": "", "summary": f"{count:,} page{'s' * (count != 1)}"}
    findings = Findings(fields=fields, is_good=True)
    if check.since_id is None:
        return findings
    comparer, is_markdown = Comparer(watch), check.request.kind == "inspect"
    absent = "" if is_markdown else None
    for kind, url, *results in _differing_pages(check):
        # A new release may find other links, so only the site's own word on a page counts then.
        may_be_ours = comparer.is_upgrade and kind != "changed"
        if may_be_ours and not check.pages.filter(url=url, state__in=FAILED).exists():
            continue
        before, after = (value_of(each, is_markdown) if each else absent for each in results)
        if change := comparer.change(url, before, after, kind=kind):
            findings.changes.append(change)
    return findings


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
