"""Running a PyTorch model on a batch many times, and leaving both as they were."""

import copy
import dataclasses
import random
import sys
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

import torch


def _parts(value: Any) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return {}


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    for part in _parts(value).values():
        yield from tensors_in(part)


def _with_tensors(value: Any, replacement: Callable[[Any], Any]) -> Any:
    if isinstance(value, torch.Tensor):
        return replacement(value)
    parts = {key: _with_tensors(part, replacement) for key, part in _parts(value).items()}
    if isinstance(value, tuple):
        return getattr(value, "_make", type(value))(parts.values())
    if isinstance(value, list | MutableMapping):
        value = copy.copy(value)
        for key, part in parts.items():
            value[key] = part
    elif parts and not isinstance(value, Mapping):
        value = copy.copy(value)
        for key, part in parts.items():
            object.__setattr__(value, key, part)  # the dataclass may be frozen
    return value


def each_tensor(value: Any, change: Callable[[Any], Any]) -> Any:
    # A tensor given twice stays one: attention takes a faster path when its query is its key.
    changed = {id(tensor): change(tensor) for tensor in tensors_in(value)}
    return _with_tensors(value, lambda tensor: changed[id(tensor)])


def detached(value: Any) -> Any:
    """The same memory, as leaves that need a gradient if the originals did."""
    return each_tensor(value, lambda tensor: tensor.detach().requires_grad_(tensor.requires_grad))


def fresh_copy(batch: Any) -> Any:
    """One that a model may overwrite, and through which no gradient reaches the caller's graph."""
    return each_tensor(detached(batch), torch.clone)


def uncompiled() -> AbstractContextManager[object]:
    """Within it, compiled code runs as it was written, and nothing is compiled."""
    stance = getattr(torch.compiler, "set_stance", None)  # since PyTorch 2.6
    return stance("force_eager") if stance and "torch._dynamo" in sys.modules else nullcontext()


def count_compilations() -> int:
    """The frames that torch.compile has tried so far in this process."""
    utils = sys.modules.get("torch._dynamo.utils")
    return len(utils.compilation_time_metrics.get("_compile.compile_inner", ())) if utils else 0


def storages_of(tensor: Any) -> list[Any] | None:
    """None for a layout or subclass that does not show its memory."""
    parts = (tensor._indices(), tensor._values()) if tensor.is_sparse else (tensor,)
    try:
        storages = [part.untyped_storage() for part in parts]
        for storage in storages:
            storage.data_ptr()  # a wrapper's storage has none
    except RuntimeError:
        return None
    return storages


def device_of(model: Any, batch: Any) -> Any:
    tensors = [*model.parameters(), *model.buffers(), *tensors_in(batch)]
    if any(map(torch.nn.parameter.is_lazy, tensors)):
        raise ValueError("the model has lazy modules: call it once first, to make their weights")
    devices = {tensor.device for tensor in tensors if tensor.device.type != "cpu"}
    if len(devices) > 1 or any(device.type != "cuda" for device in devices):
        names = " and ".join(sorted(map(str, devices)))
        raise ValueError(f"the model and batch are on {names}: use the CPU or one CUDA device")
    return devices.pop() if devices else torch.device("cpu")


class Gradients:
    """Holds leaves' gradients aside, so that each step starts as it does after `zero_grad`."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[Any, Any]] = {}

    def set_aside(self, leaf: Any) -> None:
        self._held.setdefault(id(leaf), (leaf, leaf.grad))
        leaf.grad = None

    def clear(self) -> None:
        for leaf, _ in self._held.values():
            leaf.grad = None

    def restore(self) -> None:
        for leaf, gradient in self._held.values():
            leaf.grad = gradient


class RandomState:
    """Of the global generators: PyTorch's, the device's, Python's and NumPy's."""

    def __init__(self, device: Any) -> None:
        self._restores = [
            partial(torch.set_rng_state, torch.get_rng_state()),
            partial(random.setstate, random.getstate()),
        ]
        if device.type == "cuda":
            state = torch.cuda.get_rng_state(device)
            self._restores.append(partial(torch.cuda.set_rng_state, state, device))
        if generator := sys.modules.get("numpy.random"):
            self._restores.append(partial(generator.set_state, generator.get_state()))

    def restore(self) -> None:
        for restore in self._restores:
            restore()


@contextmanager
def preserved(model: Any, device: Any) -> Iterator[Gradients]:
    """Restores gradients, buffers, training flags and random generators."""
    with ExitStack() as undo:
        undo.callback(RandomState(device).restore)
        undo.callback(torch.clear_autocast_cache)

        # The model works on copies. Writing values back would spoil a graph that saved a buffer.
        copies = {id(buffer): fresh_copy(buffer) for buffer in model.buffers()}
        for module in model.modules():
            undo.callback(setattr, module, "training", module.training)
            for name, buffer in list(module._buffers.items()):
                undo.callback(module._buffers.__setitem__, name, buffer)
                module._buffers[name] = copies.get(id(buffer))

        gradients = Gradients()
        undo.callback(gradients.restore)
        for parameter in model.parameters():
            gradients.set_aside(parameter)
        yield gradients
