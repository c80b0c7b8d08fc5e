"""Measure how fast code is, and whether a change made it worse.

Importing tare touches no GPU and imports no framework.
"""

from tare import core, profiling, runtime, statistics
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
    "compare_calls",
    "core",
    "profiling",
    "runtime",
    "statistics",
    "time_calls",
]
