"""Calling a span of layers, and calling it again just as it was first called."""

import inspect
import sys
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from tare.profiling._torch_state import RandomState, each_tensor, storages_of, tensors_in


@dataclass(frozen=True)
class Batch:
    first: Any  # goes from layer to layer
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @staticmethod
    def of(inputs: Sequence[Any], kwargs: Mapping[str, Any] | None) -> "Batch":
        if not inputs:
            raise TypeError("give a batch, with the first layer's input as a positional argument")
        return Batch(inputs[0], tuple(inputs[1:]), dict(kwargs or {}))

    def extras(self) -> list[Any]:
        return list(tensors_in((self.args, self.kwargs)))


class Block:
    """A layer, and the further arguments that it takes."""

    def __init__(self, name: str, module: Any) -> None:
        self.name, self.module = name, module
        try:
            parameters = list(inspect.signature(module.forward).parameters.values())
        except ValueError:  # TorchScript shows none
            parameters = []
        kinds = [each.kind for each in parameters]
        self.positions = sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds[1:])
        if inspect.Parameter.VAR_POSITIONAL in kinds:
            self.positions = sys.maxsize
        self._names = {each.name for each in parameters[1:]}
        self._takes_any = inspect.Parameter.VAR_KEYWORD in kinds

    def takes(self, name: str) -> bool:
        return self._takes_any or name in self._names

    def __call__(self, value: Any, batch: Batch) -> Any:
        kwargs = {name: each for name, each in batch.kwargs.items() if self.takes(name)}
        return self.module(value, *batch.args[: self.positions], **kwargs)


def runs_in_order(module: Any) -> bool:
    forward = getattr(module.forward, "__func__", None)
    return forward is torch.nn.Sequential.forward


def layers_of(model: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """An inner Sequential is opened up, which offers more places to cut."""
    for name, module in model._modules.items():
        hooks = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
        if runs_in_order(module) and not any(getattr(module, each) for each in hooks):
            yield from layers_of(module, f"{prefix}{name}.")
        else:
            yield prefix + name, module


def blocks_for(model: Any, batch: Batch) -> list[Block]:
    blocks = [Block(name, module) for name, module in layers_of(model)]
    if not blocks:
        raise ValueError("there are no layers")
    if len(batch.args) > max(block.positions for block in blocks):
        raise TypeError(f"no layer takes {1 + len(batch.args)} positional arguments")
    for name in batch.kwargs:
        if not any(block.takes(name) for block in blocks):
            raise TypeError(f"no layer takes the argument {name!r}")
    return blocks


@dataclass(frozen=True)
class Stage:
    """What the planner takes as one layer."""

    blocks: Sequence[Block]
    overwrites_input: bool = False
    # Large buffers that were seen not to change, and so need no copy: (module, name).
    constants: frozenset[tuple[Any, str]] = frozenset()

    @property
    def name(self) -> str:
        first, last = self.blocks[0].name, self.blocks[-1].name
        return first if len(self.blocks) == 1 else f"{first}..{last}"

    def modules(self) -> list[Any]:
        return [module for block in self.blocks for module in block.module.modules()]

    def weights(self) -> list[Any]:
        tables = [table for each in self.modules() for table in (each._parameters, each._buffers)]
        return [tensor for table in tables for tensor in table.values() if tensor is not None]

    def random_state(self, device: Any) -> RandomState:
        """From before it runs. cuDNN's recurrent layers draw from a state of their own, which
        starts anew only when the generator is set. So the first run has to set it too."""
        state = RandomState(device)
        if any(isinstance(each, torch.nn.RNNBase) and each.dropout for each in self.modules()):
            state.restore()
        return state

    def input_from(self, kept: Any) -> Any:
        return each_tensor(kept, torch.clone) if self.overwrites_input else kept

    def __call__(self, value: Any, batch: Batch) -> Any:
        for block in self.blocks:
            value = block(value, batch)
        return value


class Snapshot:
    """A stage's modes, parameters and buffers, from before it runs."""

    def __init__(self, stage: Stage) -> None:
        self._kept: list[tuple[dict[str, Any], str, Any]] = []
        self._copied: list[tuple[dict[str, Any], str, Any]] = []
        for module in stage.modules():
            if "training" in vars(module):  # a compiled module's is that of the one inside
                self._kept.append((vars(module), "training", module.training))
            self._kept += [(module._parameters, *each) for each in module._parameters.items()]
            for name, buffer in module._buffers.items():
                if buffer is None or (module, name) in stage.constants:
                    self._kept.append((module._buffers, name, buffer))
                else:
                    self._copied.append((module._buffers, name, buffer.clone()))

    def uncopied(self) -> list[Any]:
        return [value for _, _, value in self._kept if isinstance(value, torch.Tensor)]

    @contextmanager
    def reinstated(self) -> Iterator[None]:
        """The stage updates copies of its buffers, so the real ones are updated only once."""
        then = [*self._kept, *((table, key, each.clone()) for table, key, each in self._copied)]
        now = [(table, key, table[key]) for table, key, _ in then]
        try:
            for table, key, value in then:
                table[key] = value
            yield
        finally:
            for table, key, value in now:
                table[key] = value


def autocast_now(device: Any) -> tuple[tuple[str, bool, Any], ...]:
    kinds = sorted({"cpu", device.type})
    return tuple((k, torch.is_autocast_enabled(k), torch.get_autocast_dtype(k)) for k in kinds)


@contextmanager
def recording(autocast: Iterable[tuple[str, bool, Any]]) -> Iterator[None]:
    """Even a run whose tape is dropped records one, since some layers compute otherwise without."""
    with ExitStack() as stack:
        stack.enter_context(torch.enable_grad())
        for kind, enabled, dtype in autocast:
            stack.enter_context(torch.autocast(kind, dtype, enabled, cache_enabled=False))
        yield


def storages_in(tensors: Iterable[Any]) -> set[Any]:
    return {storage for tensor in tensors for storage in storages_of(tensor) or ()}


def bytes_in(storages: Iterable[Any]) -> int:
    return sum(storage.nbytes() for storage in storages)


class SavedTensorCounter:
    """Counts what a stage saves for backward, each storage once, and holds none of it."""

    def __init__(self, stage: Stage, value: Any, batch: Batch) -> None:
        self._outside = storages_in([*stage.weights(), *batch.extras()])
        self._inputs = storages_in(tensors_in(value))
        self._seen: weakref.WeakSet[Any] = weakref.WeakSet()
        self._bytes = 0
        self.saves_input = False

    def add(self, tensor: Any) -> None:
        for storage in storages_of(tensor) or ():
            if storage in self._inputs:
                self.saves_input = True
            elif storage not in self._seen and storage not in self._outside:
                self._seen.add(storage)
                self._bytes += storage.nbytes()

    def saves(self, output: Any) -> bool:
        return any(storage in self._seen for storage in storages_in(tensors_in(output)))

    def sizes(self, output: Any) -> tuple[int, int]:
        """The bytes of the output, and of the tape."""
        outputs = storages_in(tensors_in(output)) - self._outside
        return bytes_in(outputs), self._bytes - bytes_in(filter(self._seen.__contains__, outputs))
