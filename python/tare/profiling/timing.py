"""calibrax's path to these names of `tare.profiling`."""

from tare.profiling import (
    CallComparison,
    CallTiming,
    TimingCollector,
    TimingSample,
    compare_calls,
    time_calls,
)

__all__ = [
    "CallComparison",
    "CallTiming",
    "TimingCollector",
    "TimingSample",
    "compare_calls",
    "time_calls",
]
