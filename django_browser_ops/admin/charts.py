"""The overview's hours, as bars for a template to draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django_browser_ops.admin.presentation import duration, word_for
from django_browser_ops.monitoring import Hour

MIN_HEIGHT = 1.5
"""The least height of a bar, so that one error among thousands of operations still shows."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Bar:
    """An SVG rectangle, measured in percent of the chart's height, down from its top.

    It is SVG because a strict Content Security Policy forbids a height in a ``style`` attribute.
    """

    name: str
    y: float
    height: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Column:
    """An hour of the chart."""

    start: datetime
    label: str
    bars: list[Bar]


def outcome_chart(hours: list[Hour]) -> dict[str, Any]:
    top = max(sum(hour.endings.values()) for hour in hours)
    columns = [
        Column(
            start=hour.start,
            label=", ".join(
                f"{count:,} {word_for(name)}" for name, count in hour.endings.items() if count
            ),
            bars=_stack(hour.endings, top),
        )
        for hour in hours
    ]
    return {"top": f"{top:,}", "columns": columns}


def duration_chart(hours: list[Hour]) -> dict[str, Any]:
    top = max(hour.mean_seconds or 0 for hour in hours)
    columns = [
        Column(
            start=hour.start,
            label=duration(mean) if (mean := hour.mean_seconds) else "",
            bars=_stack({"duration": mean or 0}, top),
        )
        for hour in hours
    ]
    return {"top": duration(top), "columns": columns}


def _stack(values: Mapping[str, float], top: float) -> list[Bar]:
    """Return a bar for each value but zero, each standing on the one before it."""
    bars, y = [], 100.0
    for name, value in values.items():
        if value:
            height = max(100 * value / top, MIN_HEIGHT)
            y -= height
            bars.append(Bar(name=name, y=y, height=height))
    return bars
