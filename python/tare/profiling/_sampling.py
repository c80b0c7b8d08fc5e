"""What a monitor samples, and how a GPU profiler's readings reach the native thread."""

import logging
import math
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tare import _native
from tare.core._resource_summary import MB
from tare.profiling._gpu import GPUMemoryProfiler, GPUProfilerProtocol
from tare.profiling._gpu_records import GpuRecordSource
from tare.profiling.nvml import NvmlDevice

GpuSource = GPUProfilerProtocol | GpuRecordSource
RESOURCES = _native.resource_names()

_TREE, _PROCESS = 0, 1  # of tare_scope
_PATIENCE_SEC = 2.0
# Method: each key of its result, the resource that that gives, and the factor to its unit.
_Supplies = dict[str, list[tuple[str | None, str, float]]]
_SUPPLIES: _Supplies = {
    "get_memory_usage": [
        ("gpu_memory_used_mb", "gpu_memory_bytes", MB),
        ("gpu_memory_total_mb", "gpu_memory_total_bytes", MB),
    ],
    "get_utilization": [(None, "gpu_utilization", 1)],
    "get_clock_info": [("gpu_clock_mhz", "gpu_clock", 1e6)],
    "get_power_info": [("power_draw_w", "gpu_power", 1)],
}
_RECORD_SUPPLIES: _Supplies = {
    "memory": [("used_mb", "gpu_memory_bytes", MB), ("total_mb", "gpu_memory_total_bytes", MB)],
    "utilization": [(None, "gpu_utilization", 1)],
    "clocks": [("graphics_mhz", "gpu_clock", 1e6)],
    "power": [("draw_w", "gpu_power", 1)],
}


@dataclass(frozen=True)
class Subject:
    profiler: GpuSource | None
    pid: int | None = None
    children: bool = True

    @property
    def is_native(self) -> bool:
        """Whether libtare reads the GPUs by itself. Without NVML, a framework may still tell."""
        profiler = self.profiler
        if type(profiler) is NvmlDevice:
            return True
        return type(profiler) is GPUMemoryProfiler and not (profiler.reason and profiler.has_gpu)

    def options(self, interval_sec: float, max_samples: int = 0) -> "_native._MonitorOptions":
        if not interval_sec > 0:
            raise ValueError(f"the sampling interval is {interval_sec}: it must be positive")
        profiler = self.profiler
        chosen = isinstance(profiler, GPUMemoryProfiler) and profiler.device is not None
        return (
            self.pid or 0,
            _TREE if self.children else _PROCESS,
            interval_sec,
            max_samples,
            self.is_native,
            getattr(profiler, "uuid", None) if chosen else None,
        )


def _figure(found: Any, key: str | None) -> float:
    if key and found is not None:
        found = found.get(key) if isinstance(found, Mapping) else getattr(found, key)
    return math.nan if found is None else float(found)


class Courier:
    """Carries the readings of a profiler that is written in Python, on a thread of its own."""

    def __init__(self, subject: Subject, monitor: object, interval_sec: float) -> None:
        self._profiler, self._monitor, self._interval_sec = subject.profiler, monitor, interval_sec
        self._stopping = threading.Event()
        self._owner = os.getpid()
        self._failed: set[str] = set()
        self._thread = None
        if subject.profiler is not None and not subject.is_native:
            self._carry()
            self._thread = threading.Thread(target=self._run, name="tare-gpu", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        if self._thread and self._owner == os.getpid():
            self._stopping.set()
            self._thread.join(_PATIENCE_SEC)

    def _run(self) -> None:
        while not self._stopping.wait(self._interval_sec):
            self._carry()

    def _carry(self) -> None:
        has_getters = any(hasattr(self._profiler, method) for method in _SUPPLIES)
        for method, supplies in (_SUPPLIES if has_getters else _RECORD_SUPPLIES).items():
            values = [math.nan] * len(supplies)
            try:
                found = getattr(self._profiler, method)()
                values = [_figure(found, key) for key, *_ in supplies]
            except Exception as error:
                if method not in self._failed and hasattr(self._profiler, method):
                    logging.getLogger("tare").warning("%s failed: %r", method, error)
                self._failed.add(method)
            if self._stopping.is_set():  # a watch may have another monitor by now
                return
            for value, (_, resource, factor) in zip(values, supplies, strict=True):
                _native.supply_resource(self._monitor, RESOURCES.index(resource), value * factor)
