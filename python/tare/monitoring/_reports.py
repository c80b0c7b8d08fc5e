"""Reports are dicts whose keys are also attributes, since calibrax has had both forms."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from tare._record import Record, to_plain


class _Report(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"{type(self).__name__} has no {name!r}")
        return self[name]

    def to_dict(self) -> dict[str, Any]:
        return {name: to_plain(value) for name, value in self.items()}


class MetricHistorySummary(_Report):
    """`latest`, `min`, `max` and `mean` of a metric's recent `samples`."""


class MonitoringSummary(_Report):
    """What `AdvancedMonitor.get_monitoring_summary` gives."""


class PipelineStats(_Report):
    """The counts, rates, times and `health` of one pipeline."""


class PipelineHealthReport(_Report):
    """`pipelines`, `overall_health`, `baselines` and `total_executions`."""


class PipelineHealth(str, Enum):
    """Equal to the plain strings that reports hold."""

    HEALTHY = "healthy"
    DEGRADED = "degraded"
    CRITICAL = "critical"


@dataclass(frozen=True, kw_only=True)
class PipelineExecution(Record):
    pipeline_name: str
    execution_time: float
    success: bool
    timestamp: float  # Unix seconds
    metadata: dict[str, Any] = field(default_factory=dict)
