from dataclasses import dataclass, field
from datetime import datetime

from tare._record import Record, optional
from tare._text import Printable, quantity, table


@dataclass(frozen=True, kw_only=True)
class TrendPoint(Record):
    run_id: str
    timestamp: datetime
    value: float
    commit: str | None = optional(None)
    lower: float | None = optional(None)
    upper: float | None = optional(None)


@dataclass(frozen=True, kw_only=True)
class TrendSeries(Record, Printable):
    """One metric of one benchmark, oldest first."""

    metric: str
    point_name: str
    tags: dict[str, str] = field(default_factory=dict)
    points: tuple[TrendPoint, ...] = ()
    unit: str = field(default="", compare=False, metadata={"kept": False})  # for printing

    def __str__(self) -> str:
        rows = [
            (
                f"{point.timestamp:%Y-%m-%d %H:%M}",
                point.run_id,
                (point.commit or "")[:8],
                quantity(point.value, self.unit),
            )
            for point in self.points
        ]
        return table([(self.point_name, "run", "commit", self.metric), *rows])
