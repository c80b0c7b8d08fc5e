"""calibrax's way to read one GPU through NVML."""

from tare import _native
from tare.profiling._gpu import GPUMemoryProfiler
from tare.profiling._gpu_records import GpuMemory

__all__ = ["NvmlDevice"]


class NvmlDevice(GPUMemoryProfiler):
    """Reads the whole device, and raises UnavailableError without NVML. `index` is CUDA's."""

    def __init__(self, index: int = 0) -> None:
        super().__init__(index)
        if self.reason:
            raise _native.UnavailableError(self.reason)

    def memory(self) -> GpuMemory | None:
        if "reason" in (found := self._get("memory_used_mb", "memory_total_mb")):
            return None
        return GpuMemory(used_mb=found["memory_used_mb"], total_mb=found["memory_total_mb"])

    def close(self) -> None:
        self._gpus, self._identities, self.reason = None, [], "the device was closed"

    def __enter__(self) -> "NvmlDevice":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
