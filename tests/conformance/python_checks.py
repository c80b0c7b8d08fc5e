"""The Python package on a GPU, for the kit of scripts/gpu-check. It needs no pytest.

With the argument "cpu", the checks that allow it run PyTorch on the host, which tests the checks.
"""

import copy
import ctypes
import importlib.util
import statistics
import sys
import traceback

import tare
from tare.checkpointing import checkpoint, fit
from tare.profiling import CudaEventTimer, GPUMemoryProfiler, MemoryOptimizer, profile_modules

MIB = 2**20
# Below this, each tool's own launch overhead is too much of the time for them to have to agree.
SHORTEST_JUDGED_S = 500e-6
TOLERANCE = 0.1


def the_drivers_own_work_is_timed_and_compared():
    driver, context, address = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
    size = ctypes.c_size_t(256 * MIB)
    timer = CudaEventTimer("cuda:0")
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxPushCurrent_v2(context) == 0
    assert driver.cuMemAlloc_v2(ctypes.byref(address), size) == 0

    def fill(times):
        for _ in range(times):
            assert driver.cuMemsetD8Async(address, 1, size, None) == 0

    timer.start()
    fill(8)
    timer.stop("fill")
    assert timer.intervals["fill"] > 0
    found = tare.compare_calls(
        lambda: fill(1), lambda: fill(8), device="cuda:0", cache="warm", launch_gate=True
    )
    print(timer, found, sep="\n")
    assert found.verdict == "worse"
    assert driver.cuMemFree_v2(address) == driver.cuCtxPopCurrent_v2(ctypes.byref(context)) == 0


def nvml_gives_the_devices_memory():
    memory = GPUMemoryProfiler().memory()
    print(memory)
    assert 0 < memory.used_mb < memory.total_mb


def pytorchs_memory_is_read(torch, device):
    kept = []
    analysis = MemoryOptimizer().analyze_pipeline_memory(
        lambda size: kept.append(torch.ones(size, dtype=torch.uint8, device=device)),
        64 * MIB,
        calls=8,
    )
    print(analysis)
    pool = analysis.pools[device.replace("cpu", "host")]
    assert 60 * MIB < pool.peak_bytes < 72 * MIB
    assert pool.trend == "leak"


def blocks_and_batch(torch, device):
    torch.manual_seed(0)
    blocks = (torch.nn.TransformerEncoderLayer(128, 4, 512, batch_first=True) for _ in range(8))
    return torch.nn.Sequential(*blocks).to(device), torch.randn(8, 64, 128, device=device)


def assert_same_gradients(torch, changed, plain, batch):
    for model in (plain, changed):
        torch.manual_seed(1)
        model(batch).square().mean().backward()
    for ours, theirs in zip(changed.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad)


def checkpointing_keeps_the_gradients(torch, device):
    plain, batch = blocks_and_batch(torch, device)
    wrapped = checkpoint(copy.deepcopy(plain), "50%", batch)
    assert_same_gradients(torch, wrapped, plain, batch)
    print(wrapped.statistics)


def fitting_keeps_the_gradients_and_the_budget(torch, device):
    plain, batch = blocks_and_batch(torch, device)
    model = copy.deepcopy(plain)
    handle = fit(model, "50%", batch)
    print(handle.plan)
    assert_same_gradients(torch, model, plain, batch)
    if device != "cpu":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        model(batch).square().mean().backward()
        assert torch.cuda.max_memory_allocated() - before <= handle.plan.budget_bytes


def modules_are_profiled(torch, device):
    profile = profile_modules(*blocks_and_batch(torch, device))
    print(profile)
    assert "TransformerEncoderLayer" in str(profile)


def workloads(torch, device):
    def product(side):
        matrix = torch.randn(side, side, device=device)
        return lambda: matrix @ matrix

    source, target = (torch.ones(MIB // 4, device=device) for _ in range(2))
    return {
        "copy of 1 MiB": lambda: target.copy_(source),
        **{f"{side}×{side} product": product(side) for side in (256, 2048, 4096)},
    }


def intervals(torch, work):
    """By tare's timer, and by PyTorch's events."""
    with CudaEventTimer() as timer:
        work()
    begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    begin.record()
    work()
    end.record()
    end.synchronize()
    return timer.elapsed, begin.elapsed_time(end) / 1e3


def times_agree_with_pytorchs_and_tritons(torch, device):
    triton = importlib.util.find_spec("triton") and importlib.import_module("triton.testing")
    failures = []
    print("| µs | tare's timer | torch.cuda.Event | tare, cold | do_bench | warm | ungated |")
    for name, work in workloads(torch, device).items():
        pairs = [intervals(torch, work) for _ in range(31)]
        timer, event = map(statistics.median, zip(*pairs, strict=True))
        cold, warm, ungated = (
            tare.time_calls(
                work, max_time=1, device=device, cache=cache, launch_gate=gate
            ).median_sec
            for cache, gate in (("cold", True), ("warm", True), ("cold", False))
        )
        bench = triton.do_bench(work) / 1e3 if triton else float("nan")
        cells = (f"{each * 1e6:.1f}" for each in (timer, event, cold, bench, warm, ungated))
        print(f"| {name} | {' | '.join(cells)} |")

        for ours, theirs in ((timer, event), (cold, bench)):
            if theirs >= SHORTEST_JUDGED_S and abs(ours / theirs - 1) > TOLERANCE:
                failures.append(f"The {name} differs from a peer's time by over {TOLERANCE:.0%}.")
        if name.startswith("copy") and cold <= warm:
            failures.append(f"The {name} fits in L2, yet was no slower cold than warm.")
    assert not failures, failures


def the_host_waits_for_work_that_returns_nothing(torch, device):
    work = workloads(torch, device)["4096×4096 product"]
    on_device = tare.time_calls(work, device=device, cache="warm").median_sec
    assert tare.time_calls(lambda: work() is None).median_sec > 0.8 * on_device


ON_THE_DRIVER = (the_drivers_own_work_is_timed_and_compared, nvml_gives_the_devices_memory)
ON_ANY_DEVICE = (
    pytorchs_memory_is_read,
    checkpointing_keeps_the_gradients,
    fitting_keeps_the_gradients_and_the_budget,
    modules_are_profiled,
)
ON_CUDA = (times_agree_with_pytorchs_and_tritons, the_host_waits_for_work_that_returns_nothing)


def passes(check, *arguments):
    print(f"\n--- {check.__name__.replace('_', ' ')}", flush=True)
    try:
        check(*arguments)
    except Exception:
        traceback.print_exc(file=sys.stdout)
        return False
    return True


def main(device="cuda:0"):
    print(f"tare {tare.__version__} from {tare.__path__[0]}")
    results = [passes(check) for check in ON_THE_DRIVER if device != "cpu"]
    torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
    if torch and device == "cpu":
        results += [passes(check, torch, device) for check in ON_ANY_DEVICE]
    elif torch and torch.cuda.is_available():
        results += [passes(check, torch, device) for check in ON_ANY_DEVICE + ON_CUDA]
    else:
        print("\nThe checks with PyTorch are left out: there is none that can use CUDA.")
    left_out = len(ON_THE_DRIVER + ON_ANY_DEVICE + ON_CUDA) - len(results)
    print(f"\n{sum(results)} passed, {results.count(False)} failed, {left_out} left out")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
