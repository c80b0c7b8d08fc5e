"""Timing pipelines, calls and devices, and profiling their memory."""

from tare.core._resource_summary import ResourceSummary
from tare.core._timing_sample import SteadyState, TimingSample
from tare.profiling._adaptive import AdaptiveOperation, HardwareConfig, Padding, measure_machine
from tare.profiling._allocators import AllocatorMemory
from tare.profiling._batch_search import BatchSearch, BatchTrial, find_batch_size
from tare.profiling._calls import CallComparison, CallRanking, CallTiming, compare_calls, time_calls
from tare.profiling._collector import TimingCollector
from tare.profiling._commands import CommandMetric, compare_commands
from tare.profiling._generation import GenerationTiming, time_generation
from tare.profiling._gpu import (
    GPUMemoryProfiler,
    GPUProfilerProtocol,
    GPUReading,
    analyze_memory_pattern,
)
from tare.profiling._gpu_records import GpuClocks, GpuMemory, GpuPower
from tare.profiling._memory import MemoryOptimizer, memory_stage
from tare.profiling._memory_analysis import MemoryAnalysis, PoolMemory, StageMemory, Suggestion
from tare.profiling._module_profile import ModuleCost, ModuleProfile
from tare.profiling._modules import profile_modules
from tare.profiling._profile import Advice, Profile, ProfiledFunction, profile, read_trace
from tare.profiling._resources import ResourceMonitor, ResourceSample
from tare.profiling._steps import Steps, TrainerCallback, steps
from tare.profiling._timer import CudaEventTimer, Timer

__all__ = [
    "AdaptiveOperation",
    "Advice",
    "AllocatorMemory",
    "BatchSearch",
    "BatchTrial",
    "CallComparison",
    "CallRanking",
    "CallTiming",
    "CommandMetric",
    "CudaEventTimer",
    "GPUMemoryProfiler",
    "GPUProfilerProtocol",
    "GPUReading",
    "GenerationTiming",
    "GpuClocks",
    "GpuMemory",
    "GpuPower",
    "HardwareConfig",
    "MemoryAnalysis",
    "MemoryOptimizer",
    "ModuleCost",
    "ModuleProfile",
    "Padding",
    "PoolMemory",
    "Profile",
    "ProfiledFunction",
    "ResourceMonitor",
    "ResourceSample",
    "ResourceSummary",
    "StageMemory",
    "SteadyState",
    "Steps",
    "Suggestion",
    "Timer",
    "TimingCollector",
    "TimingSample",
    "TrainerCallback",
    "analyze_memory_pattern",
    "compare_calls",
    "compare_commands",
    "find_batch_size",
    "measure_machine",
    "memory_stage",
    "profile",
    "profile_modules",
    "read_trace",
    "steps",
    "time_calls",
    "time_generation",
]
