"""The frameworks' allocators, as gauges for the memory analysis and the batch-size search."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tare.profiling._allocators import (
    AllocatorMemory,
    read_allocator,
    read_allocators,
    reset_peaks,
    source_of,
    torch_statistics,
)


class Gauge(NamedTuple):
    name: str
    source: str
    read: Callable[[], tuple[float, float, float]]  # bytes used, at the peak, and free
    reset_peak: Callable[[], None] | None
    part_of: str | None


def find_gauges() -> tuple[Gauge, ...]:
    found = _allocators_in_use()
    cuda = sys.modules.get("torch.cuda")
    # The function may be the first to use it.
    if not found and cuda and cuda.device_count() and torch_statistics(0) is not None:
        found = [("torch", cuda.current_device() if cuda.is_initialized() else 0)]

    gauges: dict[str, Gauge] = {}
    for framework, device in found:
        name = f"cuda:{device}"
        name += f" ({framework})" if name in gauges else ""
        reset = reset_peaks if framework == "torch" else None
        read = partial(_read, framework, device)
        whole = "host" if framework == "torch" and _is_integrated(device) else None
        gauges[name] = Gauge(name, source_of(framework), read, reset, whole)
    return tuple(gauges.values())


def missed_device_warnings(gauges: tuple[Gauge, ...]) -> tuple[str, ...]:
    watched = {(gauge.source, gauge.name.partition(" ")[0]) for gauge in gauges}
    return tuple(
        f"{framework} first used cuda:{device} during the measurement, so its memory there was not "
        "read. Measure again."
        for framework, device in _allocators_in_use()
        if (source_of(framework), f"cuda:{device}") not in watched
    )


def _is_integrated(device: int) -> bool:
    """As on Jetson or DGX Spark. Asking starts CUDA, which a host's work should not pay for."""
    cuda = sys.modules["torch.cuda"]
    return bool(cuda.is_initialized() and cuda.get_device_properties(device).is_integrated)


def _allocators_in_use() -> list[tuple[str, int]]:
    return [(memory.framework, memory.device) for memory in read_allocators()]


def _read(framework: str, device: int) -> tuple[float, float, float]:
    memory = read_allocator(framework, device)
    if memory is None:  # it has allocated nothing yet
        return 0, 0, math.nan
    peak = math.nan if memory.peak_bytes is None else memory.peak_bytes
    return memory.in_use_bytes, peak, _capacity(memory) - memory.in_use_bytes


def _capacity(memory: AllocatorMemory) -> float:
    if memory.framework != "torch":
        return memory.limit_bytes or math.nan
    unreserved: int = sys.modules["torch.cuda"].mem_get_info(memory.device)[0]
    return unreserved + (memory.reserved_bytes or 0)
