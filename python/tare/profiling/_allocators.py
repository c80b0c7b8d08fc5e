"""What PyTorch's and JAX's allocators say of their GPUs. A driver sees only their pools.

Frameworks are looked up in sys.modules, never imported, and one that uses no GPU yet stays so.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from tare._record import Record
from tare.profiling._waiting import jax_has_started


@dataclass(frozen=True)
class AllocatorMemory(Record):
    framework: str  # "torch" or "jax"
    device: int  # CUDA's ordinal
    in_use_bytes: int  # in live arrays
    peak_bytes: int | None  # of those, since the start or since reset_peaks()
    reserved_bytes: int | None  # taken from the driver
    limit_bytes: int | None  # the most that it will take, if it has a limit of its own

    @property
    def source(self) -> str:
        return source_of(self.framework)


def source_of(framework: str) -> str:
    return f"{framework}'s allocator"


def read_allocators() -> list[AllocatorMemory]:
    return [*_read_torch(), *_read_jax()]


def read_allocator(framework: str, device: int) -> AllocatorMemory | None:
    return next((_read_torch if framework == "torch" else _read_jax)(device), None)


def reset_peaks() -> None:
    """For everyone in the process who reads them. JAX's peaks cannot be reset."""
    for memory in _read_torch():
        sys.modules["torch.cuda"].reset_peak_memory_stats(memory.device)


def torch_statistics(device: int) -> dict[str, int] | None:
    """None under a pluggable allocator, such as RMM's, which keeps none."""
    try:
        return dict(sys.modules["torch.cuda"].memory_stats(device))
    except RuntimeError:
        return None


def _read_torch(only: int | None = None) -> Iterator[AllocatorMemory]:
    cuda = sys.modules.get("torch.cuda")
    if cuda is None or not cuda.is_initialized():
        return
    for device in range(cuda.device_count()):
        stats = torch_statistics(device) if only in (None, device) else None
        if stats and stats.get("reserved_bytes.all.peak"):
            yield AllocatorMemory(
                "torch",
                device,
                stats["allocated_bytes.all.current"],
                stats["allocated_bytes.all.peak"],
                stats["reserved_bytes.all.current"],
                None,
            )


def _read_jax(only: int | None = None) -> Iterator[AllocatorMemory]:
    if not jax_has_started():
        return
    for device in sys.modules["jax"].local_devices():
        is_wanted = device.platform == "gpu" and only in (None, device.local_hardware_id)
        if is_wanted and (stats := device.memory_stats()):
            yield AllocatorMemory(
                "jax",
                device.local_hardware_id,
                stats["bytes_in_use"],
                stats.get("peak_bytes_in_use"),
                stats.get("pool_bytes"),
                stats.get("bytes_limit"),
            )
