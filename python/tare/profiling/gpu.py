"""calibrax's path to these names of `tare.profiling`."""

from tare.profiling import (
    AdaptiveOperation,
    GPUMemoryProfiler,
    HardwareConfig,
    MemoryAnalysis,
    MemoryOptimizer,
)

__all__ = [
    "AdaptiveOperation",
    "GPUMemoryProfiler",
    "HardwareConfig",
    "MemoryAnalysis",
    "MemoryOptimizer",
]
