"""Describing a forward pass to the planner, without holding anything for a backward pass."""

import statistics
from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import torch

from tare.checkpointing._torch_allocator import Allocator, Tracked
from tare.checkpointing._torch_objects import reachable, running_module
from tare.checkpointing._torch_operators import (
    Key,
    Operator,
    OperatorWatcher,
    is_plain,
    storages_made,
)
from tare.checkpointing._torch_times import mark, seconds_between

SAVE, FREE, NEED, RELEASE, OTHER, RESERVE = range(6)  # tare_step_event

_RANDOM_STATE_BYTES = 5120  # a repeat has a generator's state in a tensor for a moment
_LARGEST_COPY = 1 << 20  # of a buffer that a repeated call would write over


@dataclass
class _Seen:
    key: Key
    module: str
    repeatable: bool
    inputs: list[int]
    tracked_bytes: int
    kind: str = ""  # the same for calls that take the same time
    outputs: list[int] = field(default_factory=list)  # their sizes
    overwrites: int = 0
    scratch_guess: int = 0
    extra_scratch: int = 0
    marks: tuple[int, int] = (0, 0)
    times: tuple[Any, Any] = (0.0, 0.0)


def _checksum(storage: Any) -> int:
    words = torch.empty(0, dtype=torch.int64, device=storage.device)
    return int(words.set_(storage, 0, (storage.nbytes() // 8,), (1,)).sum())


class Survey(OperatorWatcher):
    def __init__(self, model: Any, device: Any, allocator: Allocator) -> None:
        super().__init__(model)
        self._device, self._allocator = device, allocator
        self._names = {id(module): name for name, module in model.named_modules()}
        self._events: list[Any] = []
        self._tracked = Tracked(device, lambda number: self._events.append((FREE, number)))
        self._checksums: dict[int, int | None] = {}  # None for memory that nothing has written
        self._users: defaultdict[int, list[_Seen]] = defaultdict(list)  # its maker and its readers
        self._saved: set[int] = set()
        self.outputs: set[int] = set()  # the tensors that the model returns
        self.calls: list[_Seen] = []
        self.tensors: list[tuple[Key, int]] = []  # by number, from 1: which output of which call
        self.is_in_loss = False

    def call(
        self, key: Key, operator: Operator, args: Any, kwargs: dict[str, Any], tensors: list[Any]
    ) -> Any:
        written = operator.written(args, kwargs)
        read = (
            []
            if operator.is_empty
            else [each.untyped_storage() for each in tensors if is_plain(each)]
        )
        changed = {
            each.untyped_storage(): each.untyped_storage().nbytes()
            for each in written
            if is_plain(each)
        }
        for storage in dict.fromkeys(read):
            self._check(storage, is_read=storage not in changed)
        seen = _Seen(
            key,
            "the loss" if self.is_in_loss else self._names.get(id(running_module()), ""),
            operator.repeatable and not self.is_in_loss and all(map(is_plain, tensors)),
            [number for number in map(self._tracked.number_of, read) if number],
            self._tracked.bytes,
            extra_scratch=_RANDOM_STATE_BYTES * operator.is_random,
        )
        before, began = self._allocator.mark(), mark(self._device)
        result = operator.run(*args, **kwargs)
        seen.times, seen.marks = (began, mark(self._device)), (before, self._allocator.mark())

        made = storages_made(result, written, tensors)
        self._events.append(seen)
        self.calls.append(seen)
        for number in seen.inputs:
            self._users[number].append(seen)
        for position, storage in enumerate(made):
            self._add_output(seen, position, storage, changed.get(storage), operator.is_empty)
        shapes = [(each.dtype, each.shape, each.stride()) for each in tensors if is_plain(each)]
        seen.kind = f"{operator.name} {shapes} {seen.outputs}"
        if "convolution" in operator.name:  # which may copy all its tensors to another layout
            seen.scratch_guess = sum(each.nbytes() for each in (*read, *made))
        return result

    def pack(self, tensor: Any) -> None:
        if is_plain(tensor) and (number := self._tracked.number_of(tensor.untyped_storage())):
            self._events.append((SAVE, number))
            self._saved.add(number)
            self._paused = True
            self._check(tensor.untyped_storage(), is_read=True)
            self._paused = False

    def finish(self, output: Any) -> None:
        """What is alive now is taken to stay so."""
        for path, each in reachable(output):
            is_tensor = isinstance(each, torch.Tensor) and is_plain(each)
            if is_tensor and (number := self._tracked.number_of(each.untyped_storage())):
                self._check(each.untyped_storage(), is_read=True)
                self.outputs.add(number)
                self._events.append((number, f"the output {path}".rstrip()))
        self._tracked.close()

    def seconds_by_kind(self) -> dict[str, float]:
        """Equal blocks share their measurements, which makes those sturdy on a busy machine."""
        if self._device.type == "cuda":
            torch.cuda.synchronize(self._device)
        found = defaultdict(list)
        for seen in self.calls:
            found[seen.kind].append(seconds_between(*seen.times) or 0.0)
        return {kind: statistics.median_low(times) for kind, times in found.items()}

    def events(self, seconds: dict[str, float], batch_bytes: int) -> list[tuple[Any, ...]]:
        """As the extension takes them."""
        found = []
        for each in self._events:
            if not isinstance(each, _Seen):
                found.append(each)
                continue
            before, after = (self._allocator.readings[index] for index in each.marks)
            grown = sum(each.outputs[bool(each.overwrites) :])
            scratch = max(0, (after.peak or 0) - before.level - grown) + each.extra_scratch
            found.append((OTHER, max(0, before.level - each.tracked_bytes) + batch_bytes))
            found.append(
                (
                    each.key[2],
                    each.module,
                    seconds[each.kind],
                    scratch + (0 if self._allocator.sees_scratch else each.scratch_guess),
                    each.repeatable,
                    array("Q", each.inputs).tobytes(),
                    array("Q", each.outputs).tobytes(),
                    each.overwrites,
                )
            )
        return found

    def _add_output(
        self, seen: _Seen, position: int, storage: Any, old_size: int | None, is_empty: bool
    ) -> None:
        """`old_size` is None for a new storage."""
        old, number = self._tracked.number_of(storage), len(self.tensors) + 1
        if old in self._saved:
            # Another part of what was saved, as with a GRU's gates. It stays one tensor, and held.
            self.tensors.append((seen.key, -1))
            seen.outputs.append(0)
            self._check(storage, is_read=True, was_written=True)
            return
        self.tensors.append((seen.key, position))
        seen.repeatable &= old_size in (None, storage.nbytes())
        if old_size is not None and not old:  # a buffer, say, which takes no more memory
            seen.repeatable &= old_size <= _LARGEST_COPY
            seen.outputs.append(0)
            return
        if old and position == 0:
            seen.overwrites = old
        elif old:
            seen.repeatable = False
            self._events.append((FREE, old))
        seen.outputs.append(self._tracked.size_of(storage))
        self._tracked.add(storage, number)
        self._users[number].append(seen)
        self._checksums[number] = None if is_empty else _checksum(storage)

    def _check(self, storage: Any, is_read: bool, was_written: bool = False) -> None:
        """A kernel that PyTorch does not see, such as one in Triton, may have written to it. Then
        neither the call that made it nor those that have read it could be repeated."""
        if not (number := self._tracked.number_of(storage)):
            return
        if self._checksums[number] is None and not is_read:
            return
        if (now := _checksum(storage)) != self._checksums[number] or was_written:
            self._checksums[number] = now
            for seen in self._users[number]:
                seen.repeatable = False
