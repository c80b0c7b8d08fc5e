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
)


class Gauge(NamedTuple):
    name: str
    source: str
    read: Callable[[], tuple[float, float, float]]  # bytes used, at the peak, and free
    reset_peak: Callable[[], None] | None


def find_gauges() -> tuple[Gauge, ...]:
    found = _allocators_in_use()
    cuda = sys.modules.get("torch.cuda")
    if not found and cuda and cuda.device_count():  # the function may be the first to use it
        found = [("torch", 0)]

    gauges: dict[str, Gauge] = {}
    for framework, device in found:
        name = f"cuda:{device}"
        name += f" ({framework})" if name in gauges else ""
        reset = reset_peaks if framework == "torch" else None
        gauges[name] = Gauge(name, source_of(framework), partial(_read, framework, device), reset)
    return tuple(gauges.values())


def missed_device_warnings(gauges: tuple[Gauge, ...]) -> tuple[str, ...]:
    watched = {(gauge.source, gauge.name.partition(" ")[0]) for gauge in gauges}
    return tuple(
        f"{framework} first used cuda:{device} during the measurement, so its memory there was not "
        "read. Measure again."
        for framework, device in _allocators_in_use()
        if (source_of(framework), f"cuda:{device}") not in watched
    )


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
