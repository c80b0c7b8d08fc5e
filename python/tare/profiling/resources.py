"""calibrax's path to these names of `tare.profiling`."""

from tare.profiling import (
    GpuClocks,
    GpuMemory,
    GpuPower,
    GPUProfilerProtocol,
    ResourceMonitor,
    ResourceSample,
    ResourceSummary,
)

__all__ = [
    "GPUProfilerProtocol",
    "GpuClocks",
    "GpuMemory",
    "GpuPower",
    "ResourceMonitor",
    "ResourceSample",
    "ResourceSummary",
]
