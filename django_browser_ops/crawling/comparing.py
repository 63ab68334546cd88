"""Comparing each page of a crawl with the one that was read before, for ``since``."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, UUIDField, Value

from django_browser_ops.crawling import page_records
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.text_digests import text_digest
from django_browser_ops.db.batches import batches
from django_browser_ops.db.bulk import update_rows
from django_browser_ops.db.transactions import connection
from django_browser_ops.models import Crawl, CrawlPage, EarlierPage
from django_browser_ops.models.crawl_states import (
    FINAL,
    READ,
    UNDECIDED,
    Comparison,
    Fate,
    Limit,
    Role,
    Skip,
)
from django_browser_ops.values.permalinks import without_permalinks
from django_browser_ops.values.result import Result
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.validators import GONE

NO_CONTENT = frozenset({WarningCode.EMPTY_PAGE, WarningCode.BOT_CHALLENGE})
MAY_LACK_CONTENT = NO_CONTENT | {WarningCode.NOT_SETTLED}

_COPIED = ("key", "url", "state", "operation_id", "record")


def copy_earlier_pages(crawl: Crawl) -> None:
    """Give a new crawl the pages that ``since`` read, and those that it could not judge."""
    assert crawl.since_id
    undecided = EarlierPage.objects.filter(crawl_id=crawl.since_id, fate__in=UNDECIDED)
    # A duplicate that was read has a record, by which it need not be read again.
    was_asked = Q(state__in=FINAL) | Q(reason=Skip.DUPLICATE, record__isnull=False)
    pages = CrawlPage.objects.filter(was_asked, crawl_id=crawl.since_id, role=Role.PAGE)
    _copy(pages.exclude(Exists(undecided.filter(key=OuterRef("key")))), crawl)
    _copy(undecided, crawl)


def _copy(rows: QuerySet[Any], crawl: Crawl) -> None:
    # One statement, since the caller may be a web request and the rows a million.
    db = connection()
    new = rows.annotate(new_crawl=Value(crawl.pk, UUIDField()), new_fate=Value(Fate.OPEN.value))
    query = new.order_by("pk").values_list(*_COPIED, "new_crawl", "new_fate").query
    select, parameters = query.get_compiler(connection=db).as_sql()
    table, *columns = map(
        db.ops.quote_name, (EarlierPage._meta.db_table, *_COPIED, "crawl_id", "fate")
    )
    with db.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({', '.join(columns)}) {select}", parameters)


def earlier_digest(earlier: EarlierPage, kind: str) -> str:
    if digest := page_records.values_of(earlier.record).get("digest"):
        return str(digest)
    # It was read before records had a digest.
    result = earlier.operation and earlier.operation.result
    return (
        text_digest(replace(result, data=without_permalinks(result.data)), kind) if result else ""
    )


class EarlierPages:
    """The earlier pages of a locked crawl. Changes to them last once they are saved."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._rows: dict[str, EarlierPage | None] = {}
        self._fates: dict[int, dict[str, Any]] = {}
        self._dropped: list[int] = []

    def load(self, pages: Iterable[CrawlPage]) -> None:
        """Fetch what ``of`` would, for many pages at once."""
        keys = {page.key for page in pages if page.role == Role.PAGE} - self._rows.keys()
        if keys and self._crawl.since_id:
            found = self._crawl.earlier_pages.filter(key__in=keys)
            self._rows |= dict.fromkeys(keys) | {row.key: row for row in found}

    def of(self, page: CrawlPage) -> EarlierPage | None:
        self.load([page])
        return self._rows.get(page.key)

    def to_revalidate(self, page: CrawlPage) -> EarlierPage | None:
        """Return a page's earlier version, if the site has yet to be asked whether that holds."""
        earlier = self.of(page)
        if earlier is None or earlier.fate != Fate.OPEN:
            return None
        return earlier if page_records.validators_in(earlier.record) else None

    def was_read(self, page: CrawlPage) -> bool:
        return (earlier := self.of(page)) is not None and earlier.state in READ

    def foresee(self, page: CrawlPage, digest: str) -> Comparison:
        """Return how a text compares with a page's earlier version, and decide nothing."""
        if (earlier := self.of(page)) is None or earlier.state not in READ:
            return Comparison.NEW
        is_same = digest == earlier_digest(earlier, self._crawl.request.kind)
        return Comparison.SAME if is_same else Comparison.CHANGED

    def compare(self, page: CrawlPage, result: Result, leads: Leads) -> str:
        """Decide what became of a page's earlier version, and return its ``Comparison``."""
        if (earlier := self.of(page)) is None:
            return Comparison.NEW
        is_gone = result.http_status in GONE
        if earlier.state not in READ:
            if is_gone or result.status in READ:
                self.drop(earlier)
        elif is_gone:
            self.decide(earlier, Fate.REMOVED)
        elif result.status in READ:
            if self._is_doubtful(page, result, leads):
                return Comparison.SAME
            return self.supersede(earlier, leads.digest)
        return Comparison.NEW

    def _is_doubtful(self, page: CrawlPage, result: Result, leads: Leads) -> bool:
        """Return whether a page differs, but maybe only because it has not loaded whole."""
        crawl, codes = self._crawl, {warning.code for warning in result.warnings}
        is_blank = leads.limit == Limit.BLANK_PAGE or (crawl.watch_id and codes & NO_CONTENT)
        is_partial = WarningCode.NOT_SETTLED in codes or leads.limit == Limit.LISTING_STOPPED
        if not (is_blank or (crawl.watch_id and is_partial)):
            return False
        if self.foresee(page, leads.digest) == Comparison.SAME:
            return False
        if is_blank:
            return True
        # It counts once a second check reads the same.
        assert crawl.since_id
        last = CrawlPage.objects.filter(crawl_id=crawl.since_id, key=page.key).first()
        return not last or page_records.values_of(last.record).get("digest") != leads.digest

    def reopen(self, page: CrawlPage) -> None:
        """Undo ``compare`` for a page that is about to lose its result to another of its URLs."""
        if page.comparison == Comparison.NEW:
            return
        if earlier := self.of(page):
            self.decide(earlier, Fate.STALE)
            return
        self.save()  # The row was dropped, because the page is what it was.
        same = {name: getattr(page, name) for name in _COPIED}
        self._rows[page.key] = self._crawl.earlier_pages.create(fate=Fate.STALE, **same)

    def supersede(self, earlier: EarlierPage, digest: str) -> str:
        """Replace an earlier version by the text with this digest, and return how they compare."""
        if digest == earlier_digest(earlier, self._crawl.request.kind):
            self.drop(earlier)
            return Comparison.SAME
        self.decide(earlier, Fate.CHANGED)
        return Comparison.CHANGED

    def decide(self, earlier: EarlierPage, fate: Fate) -> None:
        earlier.fate = fate
        self._fates[earlier.pk] = {"fate": fate}

    def drop(self, earlier: EarlierPage) -> None:
        self._rows[earlier.key] = None
        self._dropped.append(earlier.pk)

    def save(self) -> None:
        update_rows(EarlierPage, self._fates)
        for batch in batches(self._dropped):
            EarlierPage.objects.filter(pk__in=batch).delete()
        self._fates, self._dropped = {}, []
