"""Tests that need the double of NVML, so test_timer.py runs them in another process."""

import ctypes
import math
import os
import sys
from types import SimpleNamespace

import pytest
from tare.monitoring import AdvancedMonitor
from tare.profiling import AdaptiveOperation, GPUMemoryProfiler, MemoryOptimizer, ResourceMonitor
from tare.profiling.nvml import NvmlDevice

nvml = ctypes.CDLL("libnvidia-ml.so.1")
MIB = 2**20


@pytest.fixture(autouse=True)
def _fresh_double(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    nvml.fake_nvml_reset()


class TorchCuda:
    """What tare calls of torch.cuda, with an allocator on the first device."""

    used = peak = 100 * MIB

    def take(self, mebibytes):
        self.used += mebibytes * MIB
        self.peak = max(self.peak, self.used)

    def is_initialized(self):
        return True

    def device_count(self):
        return 1

    def get_device_properties(self, device):
        return SimpleNamespace(is_integrated=False)

    def synchronize(self, device):
        pass

    def mem_get_info(self, device):
        return 2**36, 2**37

    def reset_peak_memory_stats(self, device):
        self.peak = self.used

    def memory_stats(self, device):
        return {
            "allocated_bytes.all.current": self.used,
            "allocated_bytes.all.peak": self.peak,
            "reserved_bytes.all.current": 2**30,
            "reserved_bytes.all.peak": 2**30,
        }


@pytest.fixture
def cuda(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch.cuda", TorchCuda())
    return sys.modules["torch.cuda"]


def test_every_gpu_is_read_and_each_reading_can_be_missing():
    nvml.fake_nvml_set_process(1, os.getpid(), ctypes.c_ulonglong(64 * MIB))
    nvml.fake_nvml_fail(b"PowerUsage:3")
    profiler = GPUMemoryProfiler()
    first, second = profiler.read_all()
    assert (first.memory_used_mb, first.utilization, second.gpu_clock_mhz) == (1024, 50, 1401)
    assert (second.process_memory_mb, second.temperature_c, second.throttling) == (64, 61, None)
    assert math.isnan(first.process_memory_mb)
    assert set(first.unavailable) == {"process_memory_mb", "power_draw_w"}

    power = profiler.get_power_info()
    assert (f"{power['power_draw_w']:.0f}", power["power_limit_w"]) == ("nan", 400)
    assert "Not Supported" in power["reason"]
    assert profiler.get_memory_usage().source == "NVML, device-wide"


def test_readings_come_as_records_or_none(cuda):
    nvml.fake_nvml_fail(b"PowerUsage:3")
    assert GPUMemoryProfiler().memory().used_mb == 100
    with NvmlDevice(0) as gpu:
        assert (gpu.memory().occupancy, gpu.utilization(), gpu.power()) == (1 / 80, 50, None)
        assert gpu.clocks().graphics_mhz == 1400
    assert gpu.memory() is None


def test_a_monitor_reads_the_profilers_device():
    with ResourceMonitor(gpu_profiler=GPUMemoryProfiler(1)) as monitor:
        pass
    assert (monitor.summary.peak_gpu_mem_mb, monitor.summary.mean_gpu_power_w) == (2048, 201)
    with pytest.raises(ValueError, match="no cuda:2"):
        GPUMemoryProfiler(2)
    assert AdaptiveOperation().config.platform == "gpu_modern"


def test_a_limit_on_the_share_of_gpu_memory_fires():
    monitor = AdvancedMonitor(gpu_profiler=GPUMemoryProfiler(0))
    monitor.set_threshold("gpu_memory_utilization", 0.85)
    nvml.fake_nvml_set_used(0, ctypes.c_ulonglong(79 << 30))
    with monitor:
        pass
    (alert,) = monitor.alert_manager.get_recent_alerts()
    assert (alert.metric_value, alert.severity) == (79 / 80, "critical")


def test_torchs_allocator_gives_usage_peaks_and_leaks(cuda):
    usage = GPUMemoryProfiler().get_memory_usage()
    assert (usage["gpu_memory_used_mb"], usage["gpu_memory_total_mb"]) == (100, 80 * 1024)
    assert usage.source == "torch's allocator"

    def step(_):
        cuda.take(500)
        cuda.take(-497)

    analysis = MemoryOptimizer().analyze_pipeline_memory(step, None, calls=6)
    pool = analysis.pools["cuda:0"]
    assert (pool.peak_bytes, pool.peaks_are_exact, pool.trend) == (500 * MIB, True, "leak")
    assert [(each.code, each.pool) for each in analysis.suggestions] == [("leak", "cuda:0")]


def test_under_a_pluggable_allocator_nvml_is_read(cuda):
    def refuse(device):
        raise RuntimeError("CUDAPluggableAllocator does not yet support getDeviceStats.")

    cuda.memory_stats = refuse
    nvml.fake_nvml_set_process(0, os.getpid(), ctypes.c_ulonglong(64 * MIB))
    assert GPUMemoryProfiler().get_memory_usage().source == "NVML, device-wide"
    analysis = MemoryOptimizer().analyze_pipeline_memory(lambda _: None, None)
    assert "NVML" in str(analysis)


def test_jaxs_allocator_is_read_only_once_jax_has_started(monkeypatch):
    stats = {"bytes_in_use": 30 * MIB, "bytes_limit": 120 * MIB}
    device = SimpleNamespace(platform="gpu", local_hardware_id=0, memory_stats=lambda: stats)
    bridge = SimpleNamespace(backends_are_initialized=lambda: False)
    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(local_devices=lambda: [device]))
    monkeypatch.setitem(sys.modules, "jax._src.xla_bridge", bridge)
    assert GPUMemoryProfiler().get_memory_usage()["gpu_memory_used_mb"] == 1024
    bridge.backends_are_initialized = lambda: True
    assert GPUMemoryProfiler().get_memory_usage()["gpu_memory_utilization"] == 0.25
