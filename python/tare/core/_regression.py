from dataclasses import dataclass

from tare._record import Record, optional
from tare.core._run import MetricDirection


@dataclass(frozen=True, kw_only=True)
class Regression(Record):
    """A metric that got worse. `delta_pct` is signed, and infinite from a baseline of 0."""

    metric: str
    point_name: str
    baseline_value: float  # NaN for a new benchmark that broke an absolute limit
    current_value: float
    delta_pct: float
    direction: MetricDirection
    scenario: str = optional("")
    tags: dict[str, str] = optional({})
    severity: str | None = optional(None)  # "minor", "major" or "critical"
