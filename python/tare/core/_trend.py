from dataclasses import dataclass, field
from datetime import datetime

from tare import _native
from tare._record import Record, optional
from tare._text import Printable, quantity, table
from tare.core._point import Metric, Point
from tare.core._run import MetricDef, MetricDirection, Run, run_to_json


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
    # These two are for display.
    unit: str = field(default="", compare=False, metadata={"kept": False})
    direction: MetricDirection = field(
        default=MetricDirection.INFO, compare=False, metadata={"kept": False}
    )

    def _repr_html_(self) -> str | None:
        runs = [run_to_json(self._as_run(point)) for point in self.points]
        return _native.report_history(*runs) if runs else None

    def _as_run(self, point: TrendPoint) -> Run:
        metrics = {self.metric: Metric(value=point.value, lower=point.lower, upper=point.upper)}
        defined = MetricDef(name=self.metric, unit=self.unit, direction=self.direction)
        return Run(
            id=point.run_id,
            timestamp=point.timestamp,
            commit=point.commit,
            metric_defs={self.metric: defined},
            points=(Point(name=self.point_name, scenario="", tags=self.tags, metrics=metrics),),
        )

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
