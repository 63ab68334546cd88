"""The overview's hours, as bars for a template to draw."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django_browser_ops.admin.presentation import duration
from django_browser_ops.monitoring import Hour


@dataclass(frozen=True, slots=True, kw_only=True)
class Column:
    """An hour of the chart. Heights are percentages, as text so templates don't localise them."""

    start: datetime
    label: str
    bars: list[tuple[str, str]]


def outcome_chart(hours: list[Hour]) -> dict[str, Any]:
    top = max(sum(hour.outcomes.values()) for hour in hours)
    columns = [
        Column(
            start=hour.start,
            label=", ".join(f"{count:,} {name}" for name, count in hour.outcomes.items() if count),
            bars=[(name, f"{100 * n / top:.2f}") for name, n in hour.outcomes.items() if n],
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
            bars=[("duration", f"{100 * mean / top:.2f}")] if mean else [],
        )
        for hour in hours
    ]
    return {"top": duration(top), "columns": columns}
