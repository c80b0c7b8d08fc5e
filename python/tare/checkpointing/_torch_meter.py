"""The peak of every tensor that a stage makes, temporaries included."""

import weakref
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tare.checkpointing._torch_stage import Batch, Stage, storages_in
from tare.profiling._torch_state import detached, tensors_in


class TensorMeter(TorchDispatchMode):  # type: ignore[misc]
    """Sees what operators return, but not a kernel's own scratch memory."""

    supports_higher_order_operators = True

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        """Otherwise nothing is compiled while the meter is on."""
        return True

    def __init__(self) -> None:
        super().__init__()
        self.numbers: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self.changes: list[tuple[int, int]] = []  # a storage's number, and bytes made or freed

    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = operator(*args, **(kwargs or {}))
        for storage in storages_in(tensors_in(result)) - storages_in(tensors_in((args, kwargs))):
            number = self.numbers[storage] = len(self.changes)
            self.changes.append((number, storage.nbytes()))
            weakref.finalize(storage, self.changes.append, (number, -storage.nbytes()))
        return result


class _Loss(torch.autograd.Function):  # type: ignore[misc]
    """Stands for the later layers. Unlike `grad_outputs`, it lets go of what it hands back."""

    @staticmethod
    def forward(context: Any, gradients: list[Any], *outputs: Any) -> Any:
        context.gradients = gradients
        context.kinds = [(each.shape, each.dtype, each.device) for each in outputs]
        return torch.zeros((), device=outputs[0].device)

    @staticmethod
    def backward(context: Any, _: Any) -> tuple[Any, ...]:
        given, context.gradients = context.gradients[:], context.gradients.clear()
        if not given:
            given = [torch.ones(size, dtype=dtype, device=on) for size, dtype, on in context.kinds]
        return None, *given


def trainable(tensors: Any) -> list[Any]:
    return [each for each in tensors_in(tensors) if each.requires_grad]


def loss_of(output: Any, gradients: list[Any]) -> Any:
    """`gradients` may be filled later, with one for each trainable output; the default is ones."""
    outputs = trainable(output)
    return _Loss.apply(gradients, *outputs) if outputs else None


def gradients_of(loss: Any, sources: Sequence[Any]) -> Sequence[Any]:
    """No parameter's `grad` is touched."""
    if loss is None or not sources:
        return [None] * len(sources)
    with torch.autocast(loss.device.type, enabled=False):
        found: Sequence[Any] = torch.autograd.grad(loss, sources, allow_unused=True)
    return found


def temporaries(stage: Stage, value: Any, batch: Batch) -> tuple[int, int]:
    """The peak bytes in its forward and in its backward, but for the gradients of its weights."""
    value, weights = detached(value), trainable(stage.weights())
    with TensorMeter() as meter:
        loss = loss_of(stage(stage.input_from(value), batch), [])
        turn = len(meter.changes)
        gradients = gradients_of(loss, [*weights, *trainable(value), *trainable(batch.extras())])
    outside = {
        meter.numbers.get(each) for each in storages_in(tensors_in(gradients[: len(weights)]))
    }
    levels = [0, *accumulate(0 if number in outside else size for number, size in meter.changes)]
    return max(levels[: turn + 1]), max(levels[turn:])
