"""Timing pipelines, calls and devices."""

from tare.core._resource_summary import ResourceSummary
from tare.core._timing_sample import SteadyState, TimingSample
from tare.profiling._calls import CallComparison, CallTiming, compare_calls, time_calls
from tare.profiling._collector import TimingCollector
from tare.profiling._module_profile import ModuleCost, ModuleProfile
from tare.profiling._modules import profile_modules
from tare.profiling._timer import CudaEventTimer, Timer

__all__ = [
    "CallComparison",
    "CallTiming",
    "CudaEventTimer",
    "ModuleCost",
    "ModuleProfile",
    "ResourceSummary",
    "SteadyState",
    "Timer",
    "TimingCollector",
    "TimingSample",
    "compare_calls",
    "profile_modules",
    "time_calls",
]
