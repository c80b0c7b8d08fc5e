import ctypes
import math
import os
import subprocess
import sys
import time

import psutil
import pytest
from helpers import until
from tare import profiling
from tare.core import BenchmarkResult
from tare.profiling import (
    AdaptiveOperation,
    GPUMemoryProfiler,
    GPUProfilerProtocol,
    ResourceMonitor,
    measure_machine,
)


def test_sampling_goes_on_while_the_gil_is_held():
    with ResourceMonitor(0.005) as monitor:
        began = time.monotonic()
        ctypes.PyDLL(None).usleep(500_000)
        ended = time.monotonic()
    assert sum(began < sample.timestamp < ended for sample in monitor.samples) > 5


def test_the_figures_agree_with_psutil_and_a_spike_is_kept():
    process = psutil.Process()
    with ResourceMonitor(3600, children=False) as monitor:
        rss_mb, began = process.memory_info().rss / 2**20, time.process_time()
        assert len(b"x" * (200 << 20))
        until(lambda: sum(range(10**6)) and time.process_time() - began > 0.2)
    summary, samples = monitor.summary, monitor.samples
    assert samples[0].rss_mb == pytest.approx(rss_mb, abs=3)
    assert summary.peak_rss_mb - rss_mb == pytest.approx(200, rel=0.05)
    assert summary.cpu_time_sec == pytest.approx(time.process_time() - began, abs=0.05)
    assert (summary.peak_is_exact, summary.num_samples, summary.mean_gpu_util) == (True, 2, None)
    assert samples[0].cpu_percent == samples[1].cpu_percent > 0
    result = BenchmarkResult(name="job", resources=summary)
    assert BenchmarkResult.from_dict(result.to_dict()) == result


def test_a_child_counts_and_a_fork_is_harmless():
    code = "import sys; held = b'x' * (100 << 20); print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ResourceMonitor(0.005) as monitor:
        with subprocess.Popen([sys.executable, "-S", "-c", code], **pipes) as child:
            child.stdout.readline()
            until(lambda: monitor.samples[-1].rss_mb - monitor.samples[0].rss_mb > 90)
        if (pid := os.fork()) == 0:
            monitor.stop()
            with ResourceMonitor() as own:
                pass
            os._exit(own.summary.num_samples < 2)
        assert os.waitpid(pid, 0)[1] == 0
    assert monitor.summary.peak_is_exact is False
    assert "estimate" in str(monitor)


def test_samples_are_bounded_and_entering_again_forgets_them():
    monitor = ResourceMonitor(0.001, max_samples=16)
    assert (monitor.samples, monitor.summary.num_samples) == ([], 0)
    with monitor:
        until(lambda: monitor.summary.num_samples > 100)
    assert len(monitor.samples) <= 16
    began = time.monotonic()
    with monitor:
        assert monitor.samples[0].timestamp >= began


@pytest.mark.parametrize("interval", [0, -1, math.nan])
def test_the_interval_is_checked(interval):
    with pytest.raises(ValueError, match="must be positive"):
        ResourceMonitor(interval)


def test_a_profiler_of_ones_own_may_fail_in_part():
    class Profiler:
        def get_memory_usage(self):
            return {"gpu_memory_used_mb": 512.0}

        def get_utilization(self):
            return 75.0

        def get_clock_info(self):
            raise RuntimeError("no clock")

    with ResourceMonitor(gpu_profiler=Profiler()) as monitor:
        pass
    first = monitor.samples[0]
    assert (first.gpu_mem_mb, first.gpu_util) == (512, 75)
    assert first.gpu_clock_mhz is first.gpu_power_w is monitor.summary.mean_gpu_power_w is None


def test_a_profiler_of_ones_own_may_give_records():
    memory = profiling.GpuMemory(used_mb=950.0, total_mb=1000.0)

    class Profiler:
        def memory(self):
            return memory

        def power(self):
            return None

    with ResourceMonitor(gpu_profiler=Profiler()) as monitor:
        pass
    assert (monitor.samples[0].gpu_mem_mb, monitor.samples[0].gpu_power_w) == (950, None)
    as_dict = {"gpu_memory_used_mb": 950.0, "gpu_memory_utilization": 0.95}
    advice = profiling.analyze_memory_pattern([memory] * 3)
    assert advice == profiling.analyze_memory_pattern([as_dict] * 3) != []


def test_without_a_gpu_memory_is_nan_with_the_reason(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    profiler = GPUMemoryProfiler()
    usage = profiler.get_memory_usage()
    assert isinstance(profiler, GPUProfilerProtocol)
    assert (profiler.has_gpu, f"{usage['gpu_memory_used_mb']:.1f}") == (False, "nan")
    assert usage["reason"] == profiler.reason
    assert profiler.analyze_memory_pattern([usage] * 5) == []


def test_a_pattern_of_readings_gets_advice_in_order():
    readings = [
        {"gpu_memory_used_mb": mb, "gpu_memory_utilization": mb / 1e3} for mb in (800, 880, 960)
    ]
    leak, full = GPUMemoryProfiler().analyze_memory_pattern(readings)
    assert (leak.code, full.code) == ("leak", "near_limit")
    assert "80.00 MiB per reading" in leak


def test_shapes_are_padded_at_a_stated_cost():
    machine = measure_machine(0.1)
    operation = AdaptiveOperation("cpu", machine=machine)
    tile = operation.config.tile_size
    assert operation.config.critical_batch_size == machine.metadata["cpu/critical_batch_size"]
    assert operation.optimize_shapes((7, 1, tile + 1), (0,), ()) == [(7, tile, 2 * tile), (0,), ()]
    assert operation.pad_shapes((tile, 1))[0].growth == tile
    assert operation.optimize_shapes((tile, 1), max_growth=1.5) == [(tile, 1)]
    with pytest.raises(ValueError, match="negative"):
        operation.optimize_shapes((-1, 3))
