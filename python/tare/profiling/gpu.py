"""calibrax's path to these names of `tare.profiling`."""

from tare.profiling import (
    AdaptiveOperation,
    GPUMemoryProfiler,
    HardwareConfig,
    MemoryAnalysis,
    MemoryOptimizer,
    analyze_memory_pattern,
)

__all__ = [
    "AdaptiveOperation",
    "GPUMemoryProfiler",
    "HardwareConfig",
    "MemoryAnalysis",
    "MemoryOptimizer",
    "analyze_memory_pattern",
]
