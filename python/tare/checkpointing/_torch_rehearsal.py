"""Describing a backward pass to the planner, by running one with as little memory as it can."""

import time
from typing import Any

from tare.checkpointing._statistics import CheckpointStatistics
from tare.checkpointing._torch_allocator import Allocator, Tracked
from tare.checkpointing._torch_operators import Key, Operator, is_plain, storages_made
from tare.checkpointing._torch_recompute import Drops, RecomputingStep
from tare.checkpointing._torch_survey import NEED, OTHER, RELEASE


class _Saved:
    """Tells when autograd lets go of a saved tensor."""

    def __init__(self, rehearsal: "Rehearsal", number: int, packed: Any) -> None:
        self.rehearsal, self.number, self.packed = rehearsal, number, packed

    def __del__(self) -> None:
        self.rehearsal.note(RELEASE, self.number)


class Rehearsal(RecomputingStep):
    def __init__(
        self,
        model: Any,
        drops: Drops,
        device: Any,
        allocator: Allocator,
        tensors: list[tuple[Key, int]],
    ) -> None:
        super().__init__(model, drops, CheckpointStatistics(), device)
        self._allocator = allocator
        self._numbers = {each: number for number, each in enumerate(tensors, 1)}
        self._tracked = Tracked(device, lambda _: self.note())
        # An event or None, its tensor, the allocator's mark, and the bytes of the forward pass's.
        self._notes: list[tuple[int | None, int, int | None, int]] = []
        self._is_noting = False

    def call(
        self, key: Key, operator: Operator, args: Any, kwargs: dict[str, Any], tensors: list[Any]
    ) -> Any:
        result = super().call(key, operator, args, kwargs, tensors)
        written = operator.written(args, kwargs)
        outside = [each.untyped_storage() for each in written if is_plain(each)]
        for position, storage in enumerate(storages_made(result, written, tensors)):
            is_outside = storage in outside and not self._tracked.number_of(storage)
            if not is_outside and (number := self._numbers.get((key, position))):
                self._tracked.add(storage, number)
        return result

    def adopt(self, storages: list[Any]) -> None:
        for storage in storages:
            self._tracked.add(storage, 0)

    def pack(self, tensor: Any) -> Any:
        number = self._tracked.number_of(tensor.untyped_storage()) if is_plain(tensor) else 0
        return _Saved(self, number, super().pack(tensor))

    def unpack(self, saved: Any) -> Any:
        self.note(NEED, saved.number)
        self._is_noting = False
        tensor = super().unpack(saved.packed)
        self._allocator.mark()  # the planner works out the memory of the repeats itself
        self._is_noting = True
        return tensor

    def note(self, event: int | None = None, number: int = 0) -> None:
        index = self._allocator.mark() if self._is_noting else None
        self._notes.append((event, number, index, self._tracked.bytes))

    def run_backward(self, backward: Any) -> None:
        self._allocator.mark()
        self._is_noting, began = True, time.perf_counter()
        try:
            backward()
            self.note()
        finally:
            self._is_noting = False
            self._tracked.close()
        self._seconds = time.perf_counter() - began

    def backward_seconds(self) -> float:
        return max(0.0, self._seconds - 1e-6 * self._statistics.additional_compute_time_us)

    def events(self, batch_bytes: int) -> list[tuple[Any, ...]]:
        found = []
        for event, number, index, tracked_bytes in self._notes:
            if index is not None:
                level, peak = self._allocator.readings[index]
                for each in (peak, level if event == NEED else None):
                    if each is not None:
                        found.append((OTHER, max(0, each - tracked_bytes) + batch_bytes))
            if event is not None and number:
                found.append((event, number))
        return found
