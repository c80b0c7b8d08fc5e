"""Measure how fast code is, and whether a change made it worse.

Importing tare touches no GPU and imports no framework.

PYTEST_DONT_REWRITE, since the package has a plugin and no assertions for pytest to explain.
"""

from tare import (
    analysis,
    checkpointing,
    ci,
    core,
    export,
    monitoring,
    profiling,
    quantization,
    runtime,
    statistics,
    storage,
)
from tare._native import DeviceError, UnavailableError
from tare._native import version as __version__
from tare.core import Run
from tare.profiling import (
    Timer,
    TimingCollector,
    TrainerCallback,
    compare_calls,
    compare_commands,
    profile,
    steps,
    time_calls,
)
from tare.suite import Bench, benchmark

__all__ = [
    "Bench",
    "DeviceError",
    "Run",
    "Timer",
    "TimingCollector",
    "TrainerCallback",
    "UnavailableError",
    "__version__",
    "analysis",
    "benchmark",
    "checkpointing",
    "ci",
    "compare_calls",
    "compare_commands",
    "core",
    "export",
    "monitoring",
    "profile",
    "profiling",
    "quantization",
    "runtime",
    "statistics",
    "steps",
    "storage",
    "time_calls",
]
