"""PyTorch's operators as they are called: what each reads and writes, and how to know it again."""

import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)
_EMPTY = (
    "empty",
    "empty_like",
    "empty_strided",
    "empty_permuted",
    "new_empty",
    "new_empty_strided",
)
# These draw from a state of their own, or depend on more than their arguments.
_STATEFUL = (
    "_cudnn_rnn",
    "miopen_rnn",
    "_cudnn_init_dropout_state",
    "set_",
    "resize_",
    "resize_as_",
)

Key = tuple[int, int, str, int]


@dataclass(frozen=True)
class Operator:
    name: str
    run: Callable[..., Any]
    repeatable: bool = False
    is_view: bool = False
    is_random: bool = False
    is_empty: bool = False  # it reads no values and writes none
    writes: tuple[tuple[int, str], ...] = ()  # arguments, by position and name
    # Batch norm's running statistics, which it updates without declaring so, and its `training`.
    statistics: tuple[int, ...] = ()
    training: int | None = None

    def written(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        given = (args[at] if at < len(args) else kwargs.get(name) for at, name in self.writes)
        return arguments_of(given, {})

    def updated(self, args: Sequence[Any]) -> tuple[int, ...]:
        """Statistics that it changes, and on which its outputs do not depend."""
        return self.statistics if self.training is None or args[self.training] else ()


@cache
def _describe(function: Any) -> Operator:
    if not isinstance(function, torch._ops.OpOverload):
        return Operator(function.name(), function)
    name, names = function._opname, [each.name for each in function._schema.arguments]
    statistics = ("running_mean", "running_var") if "batch_norm" in name else ()
    is_aten = function.namespace == "aten"
    return Operator(
        name if is_aten else f"{function.namespace}.{name}",
        function,
        repeatable=is_aten and name not in _STATEFUL,
        is_view=function.is_view
        or name == "_unsafe_view"
        or (torch.Tag.inplace_view in function.tags and name not in _STATEFUL),
        is_random=torch.Tag.nondeterministic_seeded in function.tags,
        is_empty=name in _EMPTY,
        writes=tuple(
            (at, each.name)
            for at, each in enumerate(function._schema.arguments)
            if each.alias_info and each.alias_info.is_write and each.name not in statistics
        ),
        statistics=tuple(
            at
            for at, each in enumerate(names)
            if each in statistics
            and "no_" not in name
            and ("training" in names or "with_update" in name)
        ),
        training=names.index("training") if statistics and "training" in names else None,
    )


def arguments_of(args: Any, kwargs: dict[str, Any]) -> list[Any]:
    """The tensors, in order."""
    found = []
    for each in (*args, *kwargs.values()):
        if isinstance(each, torch.Tensor):
            found.append(each)
        elif isinstance(each, list | tuple):
            found += [item for item in each if isinstance(item, torch.Tensor)]
    return found


def is_plain(tensor: Any) -> bool:
    """Whether a storage and strides are all there is to it."""
    return (
        type(tensor) in _PLAIN_TYPES
        and tensor.layout is torch.strided
        and not (tensor.is_nested or tensor.is_quantized or tensor.is_conj() or tensor.is_neg())
    )


def storages_made(result: Any, written: list[Any], tensors: list[Any]) -> list[Any]:
    """Those that a call wrote over, and then the new ones."""
    made = dict.fromkeys(each.untyped_storage() for each in written if is_plain(each))
    old = [each.untyped_storage() for each in tensors if is_plain(each)]
    for each in arguments_of(result if isinstance(result, list | tuple) else (result,), {}):
        if is_plain(each) and (storage := each.untyped_storage()) not in old:
            made[storage] = None
    return list(made)


# Autocast casts a weight once and then reuses the copy, perhaps for several steps.
_casts: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


class Keys:
    """Names each call by the latest weight in use, and its place since then. So a step that skips
    a layer, or takes another branch, has the same keys again from the next weight on."""

    def __init__(self, model: Any) -> None:
        weights = (each for each in model.parameters() if is_plain(each))
        self._weights = {each.untyped_storage(): number for number, each in enumerate(weights)}
        self._uses: dict[int, int] = {}
        self._calls: dict[str, int] = {}
        self._weight = self._use = -1

    def next(self, name: str, tensors: list[Any]) -> Key:
        for storage in (each.untyped_storage() for each in tensors if is_plain(each)):
            weight = self._weights.get(storage)
            if weight is not None and name == "_to_copy":
                return weight, -1, name, 0
            if weight is not None or (weight := _casts.get(storage)) is not None:
                self._weight = weight
                self._use = self._uses[weight] = self._uses.get(weight, -1) + 1
                self._calls.clear()
                break
        count = self._calls[name] = self._calls.get(name, -1) + 1
        return self._weight, self._use, name, count

    def note_result(self, key: Key, result: Any) -> None:
        if key[0] >= 0 > key[1] and is_plain(result):
            _casts[result.untyped_storage()] = key[0]


_thread = threading.local()


def is_watched() -> bool:
    return getattr(_thread, "watcher", None) is not None


class OperatorWatcher(TorchDispatchMode):  # type: ignore[misc]
    """Passes every call but those of views to `call`. A compiled graph counts as one operator."""

    supports_higher_order_operators = True

    def __init__(self, model: Any) -> None:
        super().__init__()
        self._keys, self._paused = Keys(model), False

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True

    def call(
        self, key: Key, operator: Operator, args: Any, kwargs: dict[str, Any], tensors: list[Any]
    ) -> Any:
        raise NotImplementedError

    def pack(self, tensor: Any) -> Any:
        raise NotImplementedError

    def unpack(self, saved: Any) -> Any:
        raise NotImplementedError

    @contextmanager
    def watching(self) -> Iterator[None]:
        outer, _thread.watcher = getattr(_thread, "watcher", None), self
        hooks = torch.autograd.graph.saved_tensors_hooks(self.pack, self.unpack)
        try:
            with _compiled_graphs_as_operators(), hooks, self:
                yield
        finally:
            _thread.watcher = outer
            del self._keys  # autograd holds on to the hooks

    def __torch_dispatch__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        operator = _describe(function)
        if operator.is_view or self._paused:
            return function(*args, **(kwargs or {}))
        return self._see(operator, args, kwargs or {})

    def _see(self, operator: Operator, args: Any, kwargs: dict[str, Any]) -> Any:
        tensors = arguments_of(args, kwargs)
        key = self._keys.next(operator.name, tensors)
        self._paused = True
        try:
            result = self.call(key, operator, args, kwargs, tensors)
        finally:
            self._paused = False
        self._keys.note_result(key, result)
        return result


@contextmanager
def _compiled_graphs_as_operators() -> Iterator[None]:
    """Inductor's kernels do not go through the dispatcher, and a graph's call has no hook."""
    graphs = getattr(sys.modules.get("torch._inductor.output_code"), "CompiledFxGraph", None)
    if graphs is None or graphs.__call__.__module__ == __name__:
        yield
        return
    original = graphs.__call__

    def call(graph: Any, inputs: list[Any]) -> Any:
        if not is_watched() or _thread.watcher._paused:
            return original(graph, inputs)
        operator = Operator(
            "compiled graph",
            lambda *args: original(graph, list(args)),
            # A CUDA graph reuses the memory of its outputs.
            repeatable=getattr(graph, "cudagraph_info", None) is None,
            is_random=True,
            writes=tuple((at, "") for at in graph.mutated_input_idxs),
        )
        return _thread.watcher._see(operator, inputs, {})

    graphs.__call__ = call
    try:
        yield
    finally:
        graphs.__call__ = original
