"""Reading PyTorch's allocator between marks. Bytes count from the start of the reading."""

import os
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import torch

from tare.checkpointing._torch_meter import TensorMeter

_MARK = "tare mark"


class Reading(NamedTuple):
    level: int  # at the mark
    peak: int | None  # since the mark before; None if nothing was allocated


class Allocator:
    """`readings` is complete once the context has ended."""

    sees_scratch = True

    def __init__(self) -> None:
        self.readings: list[Reading] = []
        self._marks = 0

    def mark(self) -> int:
        """Returns the index of its reading."""
        self._mark()
        self._marks += 1
        return self._marks - 1

    def reading(self) -> AbstractContextManager[None]:
        raise NotImplementedError

    def _mark(self) -> None:
        raise NotImplementedError

    def _read(self, changes: list[int | None]) -> None:
        """From bytes allocated or freed, with None for each mark."""
        level, peak = 0, None
        for change in changes:
            if change is None:
                self.readings.append(Reading(level, peak))
                peak = None
            else:
                level += change
                peak = max(level, level if peak is None else peak) if change > 0 else peak


class _Cuda(Allocator):
    def __init__(self, device: Any) -> None:
        super().__init__()
        self._device = device

    @contextmanager
    def reading(self) -> Iterator[None]:
        self._start = self._statistics()
        self._allocated = self._start["allocated"]
        yield

    def _statistics(self) -> Any:
        found = torch.cuda.memory_stats_as_nested_dict(self._device)["allocated_bytes"]["all"]
        torch.cuda.reset_peak_memory_stats(self._device)
        return found

    def _mark(self) -> None:
        now, base = self._statistics(), self._start["current"]
        peak = now["peak"] - base if now["allocated"] > self._allocated else None
        self.readings.append(Reading(now["current"] - base, peak))
        self._allocated = now["allocated"]


class _Cpu(Allocator):
    """The CPU's allocator reports only to a profiler."""

    @contextmanager
    def reading(self) -> Iterator[None]:
        os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or it logs its start and its stop
        with torch.autograd.profiler.profile(profile_memory=True, use_kineto=True) as profiler:
            yield
        found = [
            (event.start_ns(), None if name == _MARK else event.nbytes())
            for event in profiler.kineto_results.events()
            if (name := event.name()) in (_MARK, "[memory]")
        ]
        self._read([change for _, change in sorted(found, key=lambda each: each[0])])

    def _mark(self) -> None:
        with torch._C._profiler._RecordFunctionFast(_MARK):
            pass


class _Tensors(Allocator):
    """For when the allocator cannot be read."""

    sees_scratch = False

    @contextmanager
    def reading(self) -> Iterator[None]:
        self._meter = TensorMeter()
        with self._meter:
            yield
        self._read([size if number >= 0 else None for number, size in self._meter.changes])

    def _mark(self) -> None:
        self._meter.changes.append((-1, 0))


def allocator_of(device: Any) -> Allocator:
    if device.type != "cuda":
        # PyTorch runs one profiler at a time.
        return _Tensors() if torch.autograd._profiler_enabled() else _Cpu()
    try:
        torch.cuda.memory_stats_as_nested_dict(device)
    except RuntimeError:  # a pluggable allocator keeps no statistics
        return _Tensors()
    return _Cuda(device)


class Tracked:
    """The storages that a step made and that are still alive, with a number for each."""

    def __init__(self, device: Any, on_free: Any) -> None:
        self._device, self._on_free = device, on_free
        self._entries: dict[int, tuple[weakref.ref[Any], int, int]] = {}
        self.bytes = 0

    def size_of(self, storage: Any) -> int:
        if storage.device.type != self._device.type:
            return 0
        block = 512 if self._device.type == "cuda" else 1  # what the allocator rounds up to
        return -int(storage.nbytes()) // block * -block

    def number_of(self, storage: Any) -> int:
        """0 for one from outside the step."""
        entry = self._entries.get(id(storage))
        return entry[1] if entry else 0

    def add(self, storage: Any, number: int) -> None:
        address, size = id(storage), self.size_of(storage)
        if address in self._entries:
            self.bytes -= self._entries[address][2]
        self._entries[address] = weakref.ref(storage, lambda _: self._free(address)), number, size
        self.bytes += size

    def close(self) -> None:
        self._entries.clear()

    def _free(self, address: int) -> None:
        _, number, size = self._entries.pop(address)
        self._on_free(number)
        self.bytes -= size
