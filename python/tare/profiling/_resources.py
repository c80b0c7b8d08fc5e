"""Sampling what a process and its descendants use. See docs/observe/monitoring.md."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from tare import _native
from tare._arrays import unpack
from tare._lock import Lock
from tare._record import Record
from tare._text import Printable
from tare.core._resource_summary import MB, ResourceSummary
from tare.core._run import Run, run_from_json
from tare.profiling._sampling import RESOURCES, Courier, GpuSource, Subject


@dataclass(frozen=True, kw_only=True)
class ResourceSample(Record):
    timestamp: float  # on time.monotonic()
    cpu_percent: float  # since the previous sample; for the first, until the next
    rss_mb: float  # of all the processes, with shared pages counted once
    gpu_util: float | None = None
    gpu_mem_mb: float | None = None
    gpu_clock_mhz: float | None = None
    gpu_power_w: float | None = None
    values: dict[str, float] = field(default_factory=dict, repr=False)  # all, in base units


class _Stats(NamedTuple):
    first: float
    latest: float
    max: float
    mean: float


def _known(value: float, unit: float = 1) -> float | None:
    return None if math.isnan(value) else value / unit


class ResourceMonitor(Printable):
    """Samples on a native thread, while in a `with` block or between `start` and `stop`.

    GPUs are read if there is a `gpu_profiler`. Past `max_samples` (4096), the samples are thinned
    to their extremes, and the summary still covers them all.
    """

    def __init__(
        self,
        sample_interval_sec: float = 0.1,
        gpu_profiler: GpuSource | None = None,
        *,
        pid: int | None = None,
        children: bool = True,
        max_samples: int | None = None,
    ) -> None:
        self.subject = Subject(gpu_profiler, pid, children)
        self._interval_sec = sample_interval_sec
        self._options = self.subject.options(sample_interval_sec, max_samples or 0)
        self._monitor: _native._Monitor | None = None
        self._courier: Courier | None = None
        self._control = Lock()

    def start(self) -> "ResourceMonitor":
        """Forgets earlier samples."""
        with self._control.held():
            self.stop()
            self._monitor = _native.open_monitor(self._options)
            self._courier = Courier(self.subject, self._monitor, self._interval_sec)
            _native.start_monitor(self._monitor)
        return self

    def stop(self) -> None:
        with self._control.held():
            if self._courier:
                self._courier.stop()
            if self._monitor:
                _native.stop_monitor(self._monitor)

    def __enter__(self) -> "ResourceMonitor":
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def samples(self) -> list[ResourceSample]:
        if not self._monitor:
            return []
        cells = unpack(_native.monitor_series(self._monitor))
        totals, _ = _native.summarize_monitor(self._monitor)
        samples, width = [], 1 + len(RESOURCES)
        cpu_percent = _mean_cpu_percent(totals)
        for at in reversed(range(0, len(cells), width)):
            row = dict(zip(RESOURCES, cells[at + 1 : at + width], strict=True))
            cpu_percent = cpu_percent if math.isnan(row["cpu_percent"]) else row["cpu_percent"]
            sample = ResourceSample(
                timestamp=totals["start"] + cells[at],
                cpu_percent=cpu_percent,
                rss_mb=row["memory_bytes"] / MB,
                gpu_util=_known(row["gpu_utilization"]),
                gpu_mem_mb=_known(row["gpu_memory_bytes"], MB),
                gpu_clock_mhz=_known(row["gpu_clock"], 1e6),
                gpu_power_w=_known(row["gpu_power"]),
                values={name: value for name, value in row.items() if not math.isnan(value)},
            )
            samples.append(sample)
        return samples[::-1]

    @property
    def summary(self) -> ResourceSummary:
        totals, rows = _native.summarize_monitor(self._monitor) if self._monitor else ({}, [])
        if not totals.get("samples"):
            return ResourceSummary(
                peak_rss_mb=0.0,
                mean_rss_mb=0.0,
                memory_growth_mb=0.0,
                num_samples=0,
                duration_sec=0.0,
            )
        stats = {name: _Stats(*row) for name, row in zip(RESOURCES, rows, strict=True)}
        memory = stats["memory_bytes"]
        return ResourceSummary(
            peak_rss_mb=totals["peak"] / MB,
            mean_rss_mb=memory.mean / MB,
            peak_gpu_mem_mb=_known(stats["gpu_memory_bytes"].max, MB),
            mean_gpu_util=_known(stats["gpu_utilization"].mean),
            memory_growth_mb=(memory.latest - memory.first) / MB,
            num_samples=int(totals["samples"]),
            duration_sec=totals["duration"],
            mean_gpu_clock_mhz=_known(stats["gpu_clock"].mean, 1e6),
            mean_gpu_power_w=_known(stats["gpu_power"].mean),
            peak_is_exact=bool(totals["exact"]),
            cpu_time_sec=totals["cpu"],
            mean_cpu_percent=_mean_cpu_percent(totals),
            peak_cpu_percent=_known(stats["cpu_percent"].max),
            read_mb=_known(totals["read"], MB),
            written_mb=_known(totals["written"], MB),
            page_faults=int(totals["faults"]),
            throttled_sec=_known(totals["throttled"]),
            gpu_energy_j=_known(totals["energy"]),
        )

    def to_run(self, name: str = "monitor") -> Run:
        """With every series, and the reason for whatever could not be read."""
        if not self._monitor:
            raise ValueError("the monitor has never been started")
        return run_from_json(_native.monitor_to_run(self._monitor, name))

    def __str__(self) -> str:
        return str(self.to_run()) if self._monitor else repr(self)


def _mean_cpu_percent(totals: dict[str, float]) -> float:
    return 100 * totals["cpu"] / totals["duration"] if totals["duration"] else math.nan
