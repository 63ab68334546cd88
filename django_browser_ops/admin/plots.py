"""The numbers in a watch's data over time, as lines for a template to draw."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from django_browser_ops.admin.presentation import short_url
from django_browser_ops.models import Change, Watch
from django_browser_ops.models.watch import KEPT_CHANGES

MAX_PLOTS = 6
MAX_NUMBERS = 1_000
"""How many of the data's numbers are followed."""

_Steps = list[tuple[datetime, float | None]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Plot:
    """One number's history.

    Attributes:
        name: Where the number is in the data.
        path: An SVG path in a box of 100 by 100. It has a gap wherever the number was absent.
    """

    name: str
    path: str
    lowest: float
    highest: float
    start: datetime
    end: datetime


def plots_of(watch: Watch) -> list[Plot]:
    """Return a plot of each number that has changed, those that changed most often first."""
    if watch.request.kind != "extract" or watch.checked_at is None or watch.is_of_a_site:
        return []
    series: dict[str, _Steps] = {}
    if watch.is_by_url:
        for url in dict.fromkeys(watch.changes.values_list("url", flat=True)):
            series |= _series(watch, watch.changes.filter(url=url), short_url(url))
    else:
        series = _series(watch, watch.changes.all())
    changed = [
        name for name, steps in series.items() if len({n for _moment, n in steps} - {None}) > 1
    ]
    changed.sort(key=lambda name: -len(series[name]))
    return [_plot(name, series[name], watch.checked_at) for name in changed[:MAX_PLOTS]]


def _series(watch: Watch, changes: QuerySet[Change], page: str = "") -> dict[str, _Steps]:
    series: dict[str, _Steps] = defaultdict(list)
    for moment, data in _history(watch, changes):
        numbers = dict(_numbers(data, watch.key, page))
        for name in [*series, *(name for name in numbers if name not in series)][:MAX_NUMBERS]:
            if not (steps := series[name]) or steps[-1][1] != numbers.get(name):
                steps.append((moment, numbers.get(name)))
    return series


def _history(watch: Watch, changes: QuerySet[Change]) -> Iterator[tuple[datetime, Any]]:
    if not (moments := list(changes.values_list("pk", "created_at"))):
        return
    # Once older changes have been deleted, the first value's start is not known.
    if watch.changes.count() < KEPT_CHANGES:
        yield watch.created_at, changes[0].before
    for pk, moment in moments:
        for stored in changes.filter(pk=pk).values_list("after_json", flat=True):
            yield moment, json.loads(stored)


def _numbers(data: Any, key: str, name: str = "") -> Iterator[tuple[str, float]]:
    """Yield each number with its name. Those in lists need ``key``, since items may move."""
    parts: dict[Any, Any] = {}
    if type(data) in (int, float):
        yield name or _("value"), data
    elif isinstance(data, dict):
        parts = data
    elif isinstance(data, list):
        parts = {str(item[key]): item for item in data if isinstance(item, dict) and key in item}
    for part, value in parts.items():
        yield from _numbers(value, key, f"{name} › {part}" if name else part)


def _plot(name: str, steps: _Steps, checked_at: datetime) -> Plot:
    numbers = [number for _moment, number in steps if number is not None]
    lowest, highest = min(numbers), max(numbers)
    start, end = steps[0][0], max(checked_at, steps[-1][0])
    seconds = (end - start).total_seconds() or 1
    xs = [100 * (moment - start).total_seconds() / seconds for moment, _number in steps]
    path, is_drawing = [], False
    for (_moment, number), x, until in zip(steps, xs, [*xs[1:], 100], strict=True):
        if number is not None:
            y = 100 * (highest - number) / (highest - lowest)
            path.append(f"{'L' if is_drawing else 'M'}{x:.2f} {y:.2f}H{until:.2f}")
        is_drawing = number is not None
    return Plot(name=name, path="".join(path), lowest=lowest, highest=highest, start=start, end=end)
