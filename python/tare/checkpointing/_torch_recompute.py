"""A training step that drops some saved tensors, and computes them again in the backward pass.

The model's own code runs once, and builds the graph that it always does. Only operators are
repeated, on the same inputs and random state. Reference counts free each tensor as soon as
nothing can need it, which is what libtare's planner simulates.
"""

import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import torch

from tare.checkpointing._statistics import BACKWARD, FORWARD, RECOMPUTE, CheckpointStatistics
from tare.checkpointing._torch_operators import (
    Key,
    Operator,
    OperatorWatcher,
    arguments_of,
    is_plain,
    storages_made,
)
from tare.checkpointing._torch_times import StepTimes, after_backward

# For each call that a plan knows, which of the storages that it makes are dropped.
Drops = Mapping[Key, Sequence[int]]


class _Contents:
    """What a storage held at one time: either the storage, or the call that makes it."""

    __slots__ = ("__weakref__", "is_saved", "maker", "owner", "readers", "storage", "version")

    def __init__(self, storage: Any = None, maker: "_Call | None" = None) -> None:
        self.storage, self.maker = storage, maker
        self.owner: weakref.ref[Any] | None = None  # a tensor through which it could be changed
        self.readers, self.is_saved, self.version = 0, False, 0

    def read(self) -> Any:
        owner = self.owner() if self.owner else None
        if self.storage is None or (owner is not None and owner._version != self.version):
            raise _overwritten()
        return self.storage

    def take(self) -> Any:
        """To write over."""
        if self.readers > 1 or self.is_saved:
            return self.read().clone()
        storage, self.storage = self.read(), None
        return storage


class _View(NamedTuple):
    contents: _Contents
    dtype: Any
    layout: tuple[int, Any, Any]  # offset, sizes and strides

    @staticmethod
    def of(tensor: Any, contents: _Contents) -> "_View":
        return _View(
            contents, tensor.dtype, (tensor.storage_offset(), tensor.shape, tensor.stride())
        )

    def on(self, storage: Any) -> Any:
        return torch.empty(0, dtype=self.dtype, device=storage.device).set_(storage, *self.layout)


class _Kept(NamedTuple):
    tensor: Any
    version: int  # autograd leaves this check to its hooks


def _overwritten() -> RuntimeError:
    return RuntimeError(
        "a tensor that the gradients need has been modified by an inplace operation since the "
        "forward pass"
    )


def _replaced(value: Any, kind: type, change: Any) -> Any:
    if isinstance(value, kind):
        return change(value)
    if isinstance(value, dict):
        return {key: _replaced(each, kind, change) for key, each in value.items()}
    if type(value) in (list, tuple):
        return [_replaced(each, kind, change) for each in value]
    return value


class _Call:
    def __init__(self, order: int, operator: Operator, args: Any, kwargs: Any) -> None:
        self.order, self.operator, self.args, self.kwargs = order, operator, args, kwargs
        self.inputs: list[_Contents] = []
        self.written: list[_Contents] = []
        self.updated: Sequence[tuple[int, Any]] = ()
        self.random: list[tuple[Any, Any]] = []  # each generator, and a copy from before
        self.outputs: dict[int, tuple[weakref.ref[_Contents], int]] = {}  # with their sizes
        self.grad_enabled = torch.is_grad_enabled()  # a recurrent layer's outputs depend on it

    def repeat(self) -> list[Any]:
        """Returns the storages that it made."""
        own = {each: each.take() for each in self.written}

        def tensor_of(view: _View) -> Any:
            return view.on(own[view.contents] if view.contents in own else view.contents.read())

        args, kwargs = _replaced((self.args, self.kwargs), _View, tensor_of)
        for at, stand_in in self.updated:
            args[at] = stand_in()
        with _drawing_from(self.random), torch.set_grad_enabled(self.grad_enabled):
            result = self.operator.run(*args, **kwargs)
        made = storages_made(
            result, self.operator.written(args, kwargs), arguments_of(args, kwargs)
        )
        for number, (reference, size) in self.outputs.items():
            if number >= len(made) or made[number].nbytes() != size:
                raise RuntimeError(f"{self.operator.name} gave other tensors when it was repeated")
            if contents := reference():
                contents.storage, contents.maker = made[number], None
        return made


@contextmanager
def _drawing_from(states: list[tuple[Any, Any]]) -> Iterator[None]:
    now = [(generator, generator.clone_state()) for generator, _ in states]
    try:
        for generator, then in states:
            generator.set_state(then.get_state())
        yield
    finally:
        for generator, state in now:
            generator.set_state(state.get_state())


def _calls_behind(contents: _Contents) -> list[_Call]:
    """The latest first."""
    due, waiting = set(), [contents]
    while waiting:
        if (call := waiting.pop().maker) and call not in due:
            due.add(call)
            waiting += call.inputs
    return sorted(due, key=lambda call: -call.order)


class RecomputingStep(OperatorWatcher):
    """The graph owns it, through the hooks."""

    def __init__(
        self, model: Any, drops: Drops, statistics: CheckpointStatistics, device: Any
    ) -> None:
        super().__init__(model)
        self._drops, self._statistics = drops, statistics
        self._times = StepTimes(statistics, device)
        self._generators = [torch.default_generator]
        if device.type == "cuda":
            self._generators.append(torch.cuda.default_generators[device.index])
        # The present contents of storages. A dropped one lives at least as long as its storage.
        self._dropped: weakref.WeakKeyDictionary[Any, _Contents] = weakref.WeakKeyDictionary()
        self._held: weakref.WeakValueDictionary[int, _Contents] = weakref.WeakValueDictionary()
        self._lock = threading.RLock()  # autograd has a thread for each device
        self._calls, self._backward_task = 0, -1
        self.unplanned_bytes = 0  # made by calls that the plan does not know

    @contextmanager
    def forward_pass(self) -> Iterator[None]:
        self._times.switch(FORWARD)
        try:
            with self.watching():
                yield
        finally:
            self._times.switch(None)
            self._dropped.clear()
            for contents in self._held.values():
                owner = contents.owner() if contents.owner else None
                contents.version = 0 if owner is None else owner._version
        self._statistics.record_forward(0, count=self._calls)

    def call(
        self, key: Key, operator: Operator, args: Any, kwargs: dict[str, Any], tensors: list[Any]
    ) -> Any:
        self._calls += 1
        drops = self._drops.get(key)
        written = operator.written(args, kwargs) if operator.writes else []
        call = None
        if drops and operator.repeatable and all(map(is_plain, tensors)):
            call = self._record(operator, args, kwargs, written)
        for tensor in filter(is_plain, written):
            self._before_writing(tensor.untyped_storage())
        result = operator.run(*args, **kwargs)
        if drops is None:
            made = storages_made(result, written, tensors)[len(written) :]
            self.unplanned_bytes += sum(storage.nbytes() for storage in made)
        elif call:
            if operator.is_empty:
                call.args = result.shape, result.stride()
                call.kwargs = {"dtype": result.dtype, "device": result.device}
            for number, storage in enumerate(storages_made(result, written, tensors)):
                if number in drops:
                    contents = self._dropped[storage] = _Contents(maker=call)
                    call.outputs[number] = weakref.ref(contents), storage.nbytes()
        return result

    def pack(self, tensor: Any) -> Any:
        if not is_plain(tensor):
            return _Kept(tensor.detach(), tensor._version)
        if contents := self._dropped.get(tensor.untyped_storage()):
            contents.is_saved = True
            return _View.of(tensor, contents)
        with torch._C._DisableTorchDispatch():  # which saves a round through Python
            return _Kept(tensor.detach(), tensor._version)

    def unpack(self, saved: Any) -> Any:
        task = torch._C._current_graph_task_id()
        if task not in (-1, self._backward_task):
            self._backward_task = task
            self._times.switch(BACKWARD)
            after_backward(self._finish)
        if isinstance(saved, _Kept):
            if saved.tensor._version != saved.version:
                raise _overwritten()
            return saved.tensor
        with self._lock:
            if saved.contents.maker:
                self._times.switch(RECOMPUTE)
                self._restore(saved.contents)
                self._times.switch(None if task == -1 else BACKWARD)
        return saved.on(saved.contents.read())

    def adopt(self, storages: list[Any]) -> None:
        """Is told of the storages that this step makes for itself."""

    def _restore(self, contents: _Contents) -> None:
        calls = _calls_behind(contents)
        self._statistics.record_recompute(0, count=len(calls))
        with torch._C._DisableAutocast():
            while calls:
                self.adopt(calls.pop().repeat())

    def _finish(self) -> None:
        self._times.switch(None)
        self._statistics.record_backward(0, count=self._calls)

    def _record(
        self, operator: Operator, args: Any, kwargs: dict[str, Any], written: list[Any]
    ) -> _Call:
        if operator.is_empty:  # it needs only its argument's shape
            return _Call(self._calls, Operator(operator.name, torch.empty_strided), (), {})
        call, args = _Call(self._calls, operator, (), {}), list(args)
        call.updated = [
            (at, partial(torch.zeros, each.shape, dtype=each.dtype, device=each.device))
            for at in operator.updated(args)
            if (each := args[at]) is not None
        ]
        for at, _ in call.updated:
            args[at] = None
        call.args, call.kwargs = _replaced((args, kwargs), torch.Tensor, partial(self._input, call))
        call.written = list(dict.fromkeys(self._input(call, each).contents for each in written))
        if operator.is_random:
            given = [
                each for each in (*args, *kwargs.values()) if isinstance(each, torch.Generator)
            ]
            call.random = [(each, each.clone_state()) for each in given or self._generators]
        return call

    def _input(self, call: _Call, tensor: Any) -> _View:
        storage = tensor.untyped_storage()
        contents = self._dropped.get(storage) or self._held.get(id(storage))
        if contents is None:
            contents = self._held[id(storage)] = _Contents(storage)
            if not tensor.is_inference():
                contents.owner = weakref.ref(tensor if tensor._base is None else tensor._base)
        if contents not in call.inputs:
            call.inputs.append(contents)
            contents.readers += 1
        return _View.of(tensor, contents)

    def _before_writing(self, storage: Any) -> None:
        self._dropped.pop(storage, None)
        if contents := self._held.pop(id(storage), None):
            contents.storage, contents.owner = storage.clone(), None
            self.adopt([contents.storage])
