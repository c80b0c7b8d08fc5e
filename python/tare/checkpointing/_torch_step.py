"""One training step under a schedule.

The forward pass builds the same graph as the plain model does, so autograd adds up the same numbers
in the same order. Only the saved tensors are withheld. When backward asks for one, libtare's
executor runs the schedule up to that layer, and the repeats hand them back.
"""

import threading
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import torch

from tare import _native
from tare.checkpointing._plan import Plan
from tare.checkpointing._statistics import BACKWARD, FORWARD, RECOMPUTE, CheckpointStatistics
from tare.checkpointing._torch_stage import (
    Batch,
    SavedTensorCounter,
    Snapshot,
    Stage,
    autocast_now,
    recording,
)
from tare.checkpointing._torch_times import StepTimes, after_backward
from tare.profiling._torch_state import RandomState, detached, fresh_copy, tensors_in


class _Slot:
    """Autograd holds this in place of a saved tensor, and frees it as it would have that."""

    __slots__ = ("__weakref__", "kind", "layer", "tensor", "version")

    def __init__(self, layer: int, tensor: Any) -> None:
        self.layer, self.kind, self.tensor = layer, _kind_of(tensor), None

    def fill(self, tensor: Any) -> None:
        self.tensor, self.version = tensor.detach(), tensor._version


def _kind_of(tensor: Any) -> tuple[Any, Any]:
    return tensor.shape, tensor.dtype


class _Guard:
    """Autograd's check against overwriting, for what a repeat will read."""

    def __init__(self, tensors: Iterable[Any]) -> None:
        self._versions = [(each, each._version) for each in tensors if not each.is_inference()]

    def holds(self) -> bool:
        return all(tensor._version == version for tensor, version in self._versions)


class _Kept(_Guard):
    def __init__(self, value: Any) -> None:
        self.value = detached(value)
        super().__init__(tensors_in(self.value))


class _FirstRun:
    """What a stage's repeats have to match."""

    sizes: tuple[int, int]
    guard: _Guard

    def __init__(self, stage: Stage) -> None:
        self.snapshot = Snapshot(stage)
        self.slots: list[weakref.ref[_Slot]] = []


class _TapeCompleteError(Exception):
    """Ends a repeat whose output is not needed."""


class TrainingStep:
    """The graph owns it. Its `forward`, `backward`, `release` and so on are the executor's."""

    def __init__(
        self, stages: Sequence[Stage], plan: Plan, statistics: CheckpointStatistics, device: Any
    ) -> None:
        self._stages, self._device, self._autocast = stages, device, autocast_now(device)
        self._executor = _native.new_executor(plan._handle, statistics._struct)
        self._times = StepTimes(statistics, device)
        self._lock = threading.RLock()  # autograd has a thread for each device
        self._runs: list[_FirstRun] = []
        self._kept: dict[int, _Kept] = {}
        self._random: dict[int, RandomState] = {}
        self._live: Batch | None = None  # with its graph, during the forward pass
        self._ready_layer = self._backward_task = -1

    def run(self, batch: Batch) -> Any:
        self._extras = detached(Batch(None, batch.args, batch.kwargs))
        self._kept[0], self._live = _Kept(batch.first), batch
        self._times.switch(FORWARD)
        try:
            _native.execute_forward(self._executor, self)
            return self._live.first
        finally:
            self._live = None
            self._times.switch(None)

    def forward(self, layer: int, record: bool, is_repeat: bool, is_last: bool) -> tuple[int, int]:
        stage = self._stages[layer - 1]
        # A record is the last to read its input. The batch stays, for a second backward pass.
        stays = not record or layer == 1
        self._times.switch(RECOMPUTE if is_repeat else FORWARD)
        if is_repeat:
            output = self._repeat(layer, record, is_last, stays)
        else:
            if not stays:
                del self._kept[layer - 1]
            elif stage.overwrites_input:
                self._kept[layer - 1] = _Kept(fresh_copy(self._kept[layer - 1].value))
            output = self._run_first(layer, record)
        if not is_last and layer < len(self._stages):
            self._kept[layer] = _Kept(output)
        return self._runs[layer - 1].sizes

    def backward(self, layer: int) -> None:
        """Autograd has run it already."""

    def release(self, layer: int, output: bool, tape: bool, gradient: bool) -> None:
        if output:
            self._kept.pop(layer, None)
        for reference in self._runs[layer - 1].slots if tape and layer <= len(self._runs) else ():
            if slot := reference():
                slot.tensor = None

    def save_random(self, slot: int) -> None:
        device = self._device
        self._random[slot] = (
            self._stages[slot - 1].random_state(device) if slot else RandomState(device)
        )

    def restore_random(self, slot: int) -> None:
        self._random[slot].restore()

    def _run_first(self, layer: int, record: bool) -> Any:
        assert self._live is not None
        stage, live = self._stages[layer - 1], self._live
        run, counters = _FirstRun(stage), [SavedTensorCounter(stage, live.first, live)]
        self._runs.append(run)

        def pack(tensor: Any) -> _Slot:
            slot = _Slot(layer, tensor)
            if record:
                slot.fill(tensor)
            run.slots.append(weakref.ref(slot))
            counters[0].add(tensor)
            return slot

        with torch.autograd.graph.saved_tensors_hooks(pack, self._unpack):
            output = stage(live.first, live)
        # The graph keeps `pack`, which must not keep the input through the counter.
        run.sizes = counters.pop().sizes(output)
        run.guard = _Guard([*run.snapshot.uncopied(), *self._extras.extras()])
        self._live = Batch(output, live.args, live.kwargs)
        return output

    def _repeat(self, layer: int, record: bool, is_last: bool, stays: bool) -> Any:
        stage, run = self._stages[layer - 1], self._runs[layer - 1]
        kept = self._kept[layer - 1] if stays else self._kept.pop(layer - 1)
        if not (kept.holds() and run.guard.holds()):
            raise self._overwritten(layer)
        if is_last and not run.slots:
            return None

        count = 0

        def pack(tensor: Any) -> None:
            nonlocal count
            slot = run.slots[count]() if count < len(run.slots) else None
            count += 1
            if slot and slot.kind != _kind_of(tensor):
                raise self._unrepeatable(layer)
            if slot and record:
                slot.fill(tensor)
            if is_last and count == len(run.slots):
                raise _TapeCompleteError

        output, hooks = None, torch.autograd.graph.saved_tensors_hooks(pack, self._unpack)
        with (
            recording(self._autocast),
            run.snapshot.reinstated(),
            hooks,
            suppress(_TapeCompleteError),
        ):
            output = stage(stage.input_from(detached(kept.value)), self._extras)
        if count != len(run.slots):
            raise self._unrepeatable(layer)
        return output

    def _unpack(self, slot: _Slot) -> Any:
        with self._lock:
            task = torch._C._current_graph_task_id()
            if task not in (-1, self._backward_task):
                self._backward_task = task
                after_backward(self._finish)
            if slot.layer != self._ready_layer:
                self._ready_layer = -1
                _native.advance_executor(self._executor, self, slot.layer)
                self._ready_layer = slot.layer
                self._times.switch(BACKWARD if task != -1 else None)
            if slot.tensor is None or slot.tensor._version != slot.version:
                raise self._overwritten(slot.layer)
            return slot.tensor

    def _finish(self) -> None:
        with self._lock:
            self._ready_layer = -1
            _native.advance_executor(self._executor, self)
            self._times.switch(None)

    def _overwritten(self, layer: int) -> RuntimeError:
        return RuntimeError(
            f"a tensor that layer {self._stages[layer - 1].name} needs for its gradients has been "
            "modified by an inplace operation since the forward pass"
        )

    def _unrepeatable(self, layer: int) -> RuntimeError:
        return RuntimeError(
            f"layer {self._stages[layer - 1].name} saved other tensors when it was repeated. "
            "It must depend only on its arguments, parameters, buffers and the global random "
            "generators"
        )
