"""Measure how fast code is, and whether a change made it worse.

Importing tare touches no GPU and imports no framework.
"""

from tare import analysis, ci, core, export, profiling, runtime, statistics, storage
from tare._native import DeviceError, UnavailableError
from tare._native import version as __version__
from tare.core import Run
from tare.profiling import Timer, TimingCollector, compare_calls, time_calls

__all__ = [
    "DeviceError",
    "Run",
    "Timer",
    "TimingCollector",
    "UnavailableError",
    "__version__",
    "analysis",
    "ci",
    "compare_calls",
    "core",
    "export",
    "profiling",
    "runtime",
    "statistics",
    "storage",
    "time_calls",
]
