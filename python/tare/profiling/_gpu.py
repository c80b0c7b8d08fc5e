"""What the GPUs are doing now. See docs/observe/monitoring.md."""

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from tare import _native
from tare._arrays import pack
from tare._record import Record
from tare.core._resource_summary import MB
from tare.profiling._allocators import AllocatorMemory, read_allocators
from tare.profiling._gpu_records import GpuClocks, GpuMemory, GpuPower
from tare.profiling._memory_analysis import Suggestion

_THROTTLING = 10
# Field: its tare_gpu_reading, and the base units in one of its own.
_READINGS = {
    "memory_used_mb": (0, MB),
    "memory_total_mb": (1, MB),
    "process_memory_mb": (-1, MB),
    "utilization": (2, 0.01),
    "memory_activity": (3, 0.01),
    "gpu_clock_mhz": (4, 1e6),
    "mem_clock_mhz": (5, 1e6),
    "power_draw_w": (6, 1),
    "power_limit_w": (7, 1),
    "energy_j": (8, 1),
    "temperature_c": (9, 1),
    "throttling": (_THROTTLING, 1),
}


@runtime_checkable
class GPUProfilerProtocol(Protocol):
    def get_memory_usage(self) -> Mapping[str, Any]: ...
    def get_utilization(self) -> float: ...
    def get_clock_info(self) -> Mapping[str, Any]: ...
    def get_power_info(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True, kw_only=True)
class GPUReading(Record):
    """Device-wide, but for `process_memory_mb` and `allocators`. An MB is 2**20 bytes.

    What could not be read is NaN, and `unavailable` has the reason under its name.
    """

    index: int  # CUDA's
    name: str
    uuid: str
    memory_used_mb: float
    memory_total_mb: float
    process_memory_mb: float
    utilization: float  # percent of the time in which any kernel ran
    memory_activity: float  # likewise, in which memory was read or written
    gpu_clock_mhz: float
    mem_clock_mhz: float
    power_draw_w: float
    power_limit_w: float
    energy_j: float  # since the driver was loaded
    temperature_c: float
    throttling: str | None  # what slows it down
    allocators: tuple[AllocatorMemory, ...]
    unavailable: dict[str, str]


class Readings(dict[str, Any]):
    """Figures that format as floats. Where one is NaN, `reason` says why."""

    source = ""
    timestamp = math.nan  # on time.monotonic()


class GPUMemoryProfiler:
    """Reads NVML, and the allocators of the frameworks in use. It never starts CUDA.

    The `get_` methods describe `device`, which is CUDA's index, or else the first GPU.
    """

    def __init__(self, device: int | None = None) -> None:
        self.device = device
        self._gpus: _native._Gpus | None = None
        self._identities: list[tuple[str, str]] = []
        self.reason: str | None = None  # why NVML shows no GPU
        try:
            self._gpus, self._identities = _native.open_gpus()
        except _native.UnavailableError as error:
            self.reason = str(error)
        if self._gpus and not 0 <= (device or 0) < self.device_count:
            raise ValueError(f"there is no cuda:{device}: {self.device_count} GPUs are visible")

    @property
    def has_gpu(self) -> bool:
        return bool(self._identities or read_allocators())

    @property
    def device_count(self) -> int:
        return len(self._identities)

    @property
    def uuid(self) -> str | None:
        return self._identities[self.device or 0][1] if self._identities else None

    def read_all(self) -> list[GPUReading]:
        """Everything about every visible GPU."""
        allocators = read_allocators()
        readings = []
        for index, (name, uuid) in enumerate(self._identities):
            values, unavailable = self._read(index, _READINGS)
            values["throttling"] = _native.throttling_cause(values["throttling"])
            own = tuple(each for each in allocators if each.device == index)
            identity: dict[str, Any] = {"index": index, "name": name, "uuid": uuid}
            readings.append(
                GPUReading(**identity, **values, allocators=own, unavailable=unavailable)
            )
        return readings

    def get_memory_usage(self) -> Readings:
        """The framework's arrays if it has any there, and otherwise the whole device.

        `source` on the result says which. `gpu_memory_utilization` is the share that is used.
        """
        device = self._get("memory_used_mb", "memory_total_mb")
        used, total = device.pop("memory_used_mb"), device.pop("memory_total_mb")
        own = [each for each in read_allocators() if each.device == (self.device or 0)]
        if own:
            used = sum(each.in_use_bytes for each in own) / MB
            total = own[0].limit_bytes / MB if len(own) == 1 and own[0].limit_bytes else total
            device.source = " and ".join(each.source for each in own)
        device.update(gpu_memory_used_mb=used, gpu_memory_total_mb=total)
        if used >= 0 and total > 0:
            device["gpu_memory_utilization"] = used / total
            device.pop("reason", None)
        return device

    def get_utilization(self) -> float:
        """The percent of the time in which any kernel ran, or NaN."""
        return float(self._get("utilization")["utilization"])

    def get_clock_info(self) -> Readings:
        return self._get("gpu_clock_mhz", "mem_clock_mhz")

    def get_power_info(self) -> Readings:
        return self._get("power_draw_w", "power_limit_w")

    def memory(self) -> GpuMemory | None:
        """As `get_memory_usage`. This and the next three give None for what is unknown."""
        usage = self.get_memory_usage()
        if "gpu_memory_utilization" not in usage:
            return None
        return GpuMemory(used_mb=usage["gpu_memory_used_mb"], total_mb=usage["gpu_memory_total_mb"])

    def utilization(self) -> float | None:
        return None if math.isnan(percent := self.get_utilization()) else percent

    def clocks(self) -> GpuClocks | None:
        if "reason" in (found := self.get_clock_info()):
            return None
        return GpuClocks(graphics_mhz=found["gpu_clock_mhz"], memory_mhz=found["mem_clock_mhz"])

    def power(self) -> GpuPower | None:
        if "reason" in (found := self.get_power_info()):
            return None
        return GpuPower(draw_w=found["power_draw_w"], limit_w=found["power_limit_w"])

    def analyze_memory_pattern(self, measurements: Iterable[Mapping[str, Any]]) -> list[str]:
        return analyze_memory_pattern(measurements)

    def _get(self, *names: str) -> Readings:
        values, unavailable = self._read(self.device or 0, names)
        readings = Readings(values)
        readings.source, readings.timestamp = "NVML, device-wide", time.monotonic()
        if unavailable:
            readings["reason"] = "; ".join(dict.fromkeys(unavailable.values()))
        return readings

    def _read(self, index: int, names: Iterable[str]) -> tuple[dict[str, Any], dict[str, str]]:
        values, unavailable = {}, {}
        for name in names:
            reading, unit = _READINGS[name]
            found = _native.read_gpu(self._gpus, index, reading) if self._gpus else str(self.reason)
            if isinstance(found, str):
                unavailable[name] = found
            values[name] = math.nan if isinstance(found, str) else round(found / unit, 6)
        return values, unavailable


def analyze_memory_pattern(measurements: Iterable[GpuMemory | Mapping[str, Any]]) -> list[str]:
    """Suggestions from results of `memory` or `get_memory_usage`, in the order taken."""
    readings = [
        {"gpu_memory_used_mb": each.used_mb, "gpu_memory_utilization": each.occupancy}
        if isinstance(each, GpuMemory)
        else each
        for each in measurements
    ]
    times = [getattr(each, "timestamp", math.nan) for each in readings]
    found = _native.advise_on_readings(
        pack([each.get("gpu_memory_used_mb", math.nan) * MB for each in readings]),
        pack([each.get("gpu_memory_utilization", math.nan) for each in readings]),
        None if any(map(math.isnan, times)) else pack(times),
    )
    return [Suggestion(*each) for each in found]
