"""Where a trend moved to a new level. docs/analyze/history.md explains the method."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from tare import _native
from tare._arrays import pack
from tare._record import Record, optional
from tare._text import Printable, quantity
from tare.core import TrendSeries

__all__ = ["ChangePoint", "detect_change_points"]

_METHODS = ("pelt", "binseg", "window")


@dataclass(frozen=True)
class ChangePoint(Record, Printable):
    """`index` is the first point of the new level, and the run is that point's.

    `shift` is `after - before`, and `magnitude` its absolute value. `bend` is true if the slope
    changed, rather than the level at once.
    """

    index: int
    magnitude: float = 0.0  # calibrax's default: a detected change always has its own
    timestamp: datetime | None = optional(None)
    run_id: str | None = optional(None)
    commit: str | None = optional(None)
    before: float | None = optional(None)
    after: float | None = optional(None)
    shift: float | None = optional(None)
    bend: bool = optional(False)

    def __str__(self) -> str:
        text = f"{'new trend' if self.bend else 'step'} at index {self.index}: "
        if self.before is None or self.after is None:
            text += f"by {quantity(self.magnitude)}"
        else:
            text += f"{quantity(self.before)} to {quantity(self.after)}"
            text += f" ({self.after / self.before - 1:+.1%})" if self.before > 0 else ""
        text += f", commit {self.commit[:10]}" if self.commit else ""
        return _native.escape_for_terminal(text)


def detect_change_points(
    trend: TrendSeries | Iterable[float],
    *,
    method: str = "pelt",
    min_size: int = 3,
    penalty: float | None = None,
) -> list[ChangePoint]:
    """The changes in a trend, or in plain values, by ascending index.

    `method` proposes cuts at least `min_size` points apart. By default each is then tested against
    spikes, cycles, trends and random walks, in any unit. With a `penalty`, in squared units of the
    values, every cut that saves more squared error than that is reported, untested.
    """
    if method not in _METHODS:
        raise ValueError(f"Unknown method {method!r}: use one of {', '.join(_METHODS)}")
    if min_size < 1:
        raise ValueError(f"min_size must be at least 1, not {min_size}")
    points = trend.points if isinstance(trend, TrendSeries) else ()
    values = pack([point.value for point in points] if isinstance(trend, TrendSeries) else trend)
    if (count := len(values) // 8) < min_size:
        raise ValueError(f"Need at least {min_size} points, but the trend has {count}")

    # To the library a penalty of 0 means the default.
    given = 0.0 if penalty is None else penalty or sys.float_info.min
    found = _native.find_changes(values, _METHODS.index(method), min_size, given)
    changes = []
    for index, before, after, shift, bend in found:
        change = ChangePoint(index, abs(shift), before=before, after=after, shift=shift, bend=bend)
        if points:
            run = points[index]
            change = replace(change, timestamp=run.timestamp, run_id=run.run_id, commit=run.commit)
        changes.append(change)
    return changes
