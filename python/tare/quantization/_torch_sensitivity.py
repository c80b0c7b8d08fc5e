"""The damage that each layer's error does, without running the model once for each layer.

To second order, the damage of a small change d in the outputs is d' F d / 2, where F is the Fisher
information. For a random v with covariance F, that is the mean of (v . d)^2 / 2. One backward pass
takes v to each layer's output, and there it meets the layer's error on its real inputs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor

from tare.quantization._torch_linear import PackedWeights
from tare.quantization._torch_outputs import Batch, Outputs

_ROWS = 64  # at a time, since a row of logits is wide
_ENOUGH_ROWS = 2048

Hook = Callable[[str, Tensor, Tensor], Tensor | None]


@contextmanager
def _hooked(layers: Mapping[str, Any], hook: Hook) -> Iterator[None]:
    def call(name: str, layer: Any, args: Any, kwargs: Any, output: Tensor) -> Tensor | None:
        return hook(name, (*args, *kwargs.values())[0], output)

    with ExitStack() as hooks:
        for name, layer in layers.items():
            hooks.enter_context(
                layer.register_forward_hook(partial(call, name), with_kwargs=True, prepend=True)
            )
        yield


def _direction(outputs: Outputs, generator: torch.Generator) -> Tensor:
    """v. It is written over the outputs, which are large. What autograd saved of them is a copy."""
    values = outputs.values.data
    for rows in values.flatten(0, 1).split(_ROWS):
        signs = torch.empty_like(rows).random_(2, generator=generator).mul_(2).sub_(1)
        if outputs.kind == "embeddings":
            lengths = rows.norm(dim=1, keepdim=True).clamp(min=1e-30)
            along = rows / lengths
            rows.copy_((signs - along * (signs * along).sum(1, keepdim=True)) / lengths)
        else:
            chances = rows.softmax(1)
            signs *= chances.sqrt()
            rows.copy_(signs - chances * signs.sum(1, keepdim=True))
    return values if outputs.mask is None else values.mul_(outputs.mask[..., None])


class Sensitivity:
    def __init__(
        self,
        model: Any,
        layers: Mapping[str, Any],
        batches: Sequence[Batch],
        kind: str | None,
        most_bytes: int,
    ) -> None:
        """Takes batches until it has enough rows, or its gradients pass half of `most_bytes`."""
        self._model, self._layers, self._rows = model, layers, 0
        # For each batch and layer, the gradient of each call's output.
        self._probes: list[tuple[Batch, dict[str, list[Tensor | None]]]] = []
        generator, held = torch.Generator().manual_seed(0), 0
        for batch in batches:
            with torch.inference_mode(False), torch.enable_grad():
                gradients = self._probe(batch, kind, generator)
            self._probes.append((batch, gradients))
            held += sum(
                each.nbytes for calls in gradients.values() for each in calls if each is not None
            )
            if self._rows >= _ENOUGH_ROWS or 2 * held > most_bytes:
                break

    def _probe(
        self, batch: Batch, kind: str | None, generator: torch.Generator
    ) -> dict[str, list[Tensor | None]]:
        gradients: dict[str, list[Tensor | None]] = defaultdict(list)
        anchor = torch.zeros((), requires_grad=True)  # the weights are frozen
        weights = {each.untyped_storage().data_ptr() for each in self._model.parameters()}

        def watch(name: str, inputs: Tensor, output: Tensor) -> Tensor:
            calls, index = gradients[name], len(gradients[name])
            calls.append(None)
            output = output if output.requires_grad else output + anchor
            if output.requires_grad:
                output.register_hook(lambda gradient: calls.__setitem__(index, gradient.bfloat16()))
            return output

        def halve(saved: Tensor) -> tuple[Tensor, torch.dtype]:
            """Three digits are enough for an estimate."""
            is_own = (
                saved.dtype is torch.float32 and saved.untyped_storage().data_ptr() not in weights
            )
            small = torch.bfloat16 if saved.shape[-1:] >= (32,) else saved.dtype
            return saved.detach().to(small, copy=True) if is_own else saved.detach(), saved.dtype

        with (
            _hooked(self._layers, watch),
            torch.autograd.graph.saved_tensors_hooks(halve, lambda kept: kept[0].to(kept[1])),
        ):
            outputs = Outputs(self._model, batch, kind)
        torch.autograd.grad(outputs.values, anchor, _direction(outputs, generator))
        self._rows += outputs.shape.numel() if outputs.mask is None else int(outputs.mask.sum())
        return gradients

    def of(self, packed: Mapping[str, PackedWeights]) -> dict[str, float]:
        """The damage of each layer by itself."""
        damages = dict.fromkeys(packed, 0.0)

        def add(
            gradients: Mapping[str, Iterator[Tensor | None]],
            name: str,
            inputs: Tensor,
            output: Tensor,
        ) -> None:
            if (gradient := next(gradients.get(name, iter(())), None)) is None:
                return
            bias, pieces = (
                self._layers[name].bias,
                (
                    each.reshape(-1, each.shape[-1]).split(4 * _ROWS)
                    for each in (inputs, output, gradient)
                ),
            )
            for own_inputs, exact, own_gradient in zip(*pieces, strict=True):
                error = packed[name].multiply(own_inputs).sub_(exact)
                error = error if bias is None else error.add_(bias)
                damages[name] += float(error.mul_(own_gradient).sum(1).square().sum()) / (
                    2 * self._rows
                )

        for batch, gradients in self._probes:
            with _hooked(
                self._layers, partial(add, {name: iter(calls) for name, calls in gradients.items()})
            ):
                batch.call(self._model)
        return damages
