from collections.abc import Iterator
from dataclasses import dataclass

from tare._record import Record, optional
from tare.core._point import Metric
from tare.core._run import MetricDef, MetricDirection

MB = 2**20

# Field: the metric that it becomes, its unit and direction, and the factor to that unit.
_METRICS = {
    "peak_rss_mb": ("peak_rss_bytes", "B", MetricDirection.LOWER, MB),
    "mean_rss_mb": ("mean_rss_bytes", "B", MetricDirection.INFO, MB),
    "memory_growth_mb": ("memory_growth_bytes", "B", MetricDirection.INFO, MB),
    "peak_gpu_mem_mb": ("peak_gpu_memory_bytes", "B", MetricDirection.LOWER, MB),
    "mean_gpu_util": ("gpu_utilization", "%", MetricDirection.INFO, 1),
    "mean_gpu_clock_mhz": ("gpu_clock", "Hz", MetricDirection.INFO, 10**6),
    "mean_gpu_power_w": ("gpu_power", "W", MetricDirection.INFO, 1),
}


@dataclass(frozen=True, kw_only=True)
class ResourceSummary(Record):
    """What a ResourceMonitor saw. An MB is 2**20 bytes."""

    peak_rss_mb: float
    mean_rss_mb: float
    peak_gpu_mem_mb: float | None = None
    mean_gpu_util: float | None = None
    memory_growth_mb: float
    num_samples: int
    duration_sec: float
    mean_gpu_clock_mhz: float | None = optional(None)
    mean_gpu_power_w: float | None = optional(None)
    peak_is_exact: bool | None = optional(None)  # never for several processes
    cpu_time_sec: float | None = optional(None)
    mean_cpu_percent: float | None = optional(None)
    peak_cpu_percent: float | None = optional(None)
    read_mb: float | None = optional(None)
    written_mb: float | None = optional(None)
    page_faults: int | None = optional(None)
    throttled_sec: float | None = optional(None)  # by a cgroup's quota
    gpu_energy_j: float | None = optional(None)

    def as_metrics(self) -> Iterator[tuple[MetricDef, Metric]]:
        """The readings that exist, in base units. Without samples, its zeros are not readings."""
        for attribute, (name, unit, direction, factor) in _METRICS.items():
            value = getattr(self, attribute)
            if value is not None and self.num_samples > 0:
                definition = MetricDef(name=name, unit=unit, direction=direction)
                yield definition, Metric(value=value * factor)
