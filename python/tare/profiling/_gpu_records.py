"""Single readings of a GPU, as calibrax has had them since 0.1.10. An MB is 2**20 bytes."""

from dataclasses import dataclass
from typing import Protocol

from tare._record import Record


@dataclass(frozen=True, kw_only=True)
class GpuMemory(Record):
    used_mb: float
    total_mb: float

    @property
    def occupancy(self) -> float:
        return self.used_mb / self.total_mb


@dataclass(frozen=True, kw_only=True)
class GpuClocks(Record):
    graphics_mhz: float
    memory_mhz: float


@dataclass(frozen=True, kw_only=True)
class GpuPower(Record):
    draw_w: float
    limit_w: float


class GpuRecordSource(Protocol):
    """Each method gives None for what is unknown."""

    def memory(self) -> GpuMemory | None: ...
    def utilization(self) -> float | None: ...
    def clocks(self) -> GpuClocks | None: ...
    def power(self) -> GpuPower | None: ...
