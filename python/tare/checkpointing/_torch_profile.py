"""A PyTorch model's chain."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from tare import _native
from tare.checkpointing._chain import Chain, Size, budget_text
from tare.checkpointing._torch_dry_run import find_stages, outline
from tare.checkpointing._torch_meter import gradients_of, loss_of, trainable
from tare.checkpointing._torch_objects import cache_advice
from tare.checkpointing._torch_stage import Batch, Stage, autocast_now, blocks_for, recording
from tare.profiling import _streams
from tare.profiling._calls import _require_at_least
from tare.profiling._torch_events import clock_for
from tare.profiling._torch_state import detached, device_of, fresh_copy, preserved, tensors_in


def clock_of(device: Any) -> tuple["_native._Device", int | None]:
    name = _streams.device_name(device, None)
    return clock_for(name), _streams.current_stream(name)


class _TimedNetwork:
    """The network that libtare times. Each stage has a graph of its own."""

    def __init__(self, stages: Sequence[Stage], batch: Batch, sized: Chain) -> None:
        self._stages, self._batch, self._layers = stages, batch, sized.layers
        self._outputs = {0: batch.first}
        self._tapes: dict[int, tuple[list[Any], Any]] = {}  # the inputs, and the loss
        self._gradients: dict[int, list[Any]] = {}

    def forward(self, layer: int, record: bool, is_repeat: bool, is_last: bool) -> tuple[int, int]:
        stage, value = self._stages[layer - 1], detached(self._outputs[layer - 1])
        if record:
            inputs, output = trainable(value), stage(stage.input_from(value), self._batch)
            self._tapes[layer] = inputs, loss_of(output, self._gradients.setdefault(layer, []))
        else:
            with torch.autograd.graph.saved_tensors_hooks(lambda _: None, lambda _: None):
                output = stage(stage.input_from(value), self._batch)
        self._outputs[layer] = detached(output)
        return self._layers[layer - 1].output_bytes, self._layers[layer - 1].saved_bytes

    def backward(self, layer: int) -> None:
        inputs, loss = self._tapes[layer]
        del self._outputs[layer]
        others = trainable([self._stages[layer - 1].weights(), self._batch.extras()])
        found = gradients_of(loss, [*inputs, *others])
        self._gradients.setdefault(layer - 1, []).extend(found[: len(inputs)])

    def release(self, layer: int, output: bool, tape: bool, gradient: bool) -> None:
        for wanted, held in (
            (output, self._outputs),
            (tape, self._tapes),
            (gradient, self._gradients),
        ):
            if wanted:
                held.pop(layer, None)


def _refuse_collectives(model: Any) -> None:
    if not (torch.distributed.is_available() and torch.distributed.is_initialized()):
        return
    for name, module in model.named_modules():
        if isinstance(module, torch.nn.SyncBatchNorm) and module.training:
            raise ValueError(
                f"{name} is a SyncBatchNorm, which would hang when ranks repeat different layers"
            )


def _with_times(sized: Chain, timed: Chain) -> Chain:
    if [layer.name for layer in sized.layers] != [layer.name for layer in timed.layers]:
        raise ValueError("the chain was profiled on other layers, or on these in another mode")
    layers = [
        replace(layer, forward_seconds=it.forward_seconds, backward_seconds=it.backward_seconds)
        for layer, it in zip(sized.layers, timed.layers, strict=True)
    ]
    return replace(sized, layers=layers)


def profile_layers(
    model: Any, batch: Batch, budget: Size | None, repeats: int, timed: Chain | None = None
) -> tuple[list[Stage], Chain]:
    _require_at_least(1, repeats=repeats)
    _refuse_collectives(model)
    device, blocks = device_of(model, batch), blocks_for(model, batch)
    if not any(True for _ in tensors_in(batch.first)):
        raise TypeError("the input must be tensors, alone or in tuples, lists or dicts")

    with preserved(model, device), recording(autocast_now(device)):
        batch = detached(fresh_copy(batch))
        try:
            stages = find_stages(blocks, batch, device)
            sized = outline(stages, batch)
        except (RuntimeError, ValueError) as error:
            if advice := cache_advice((batch.args, batch.kwargs)):
                raise ValueError(f"the layers cannot be repeated. {advice}") from error
            raise
        if timed is not None:
            return stages, _with_times(sized, timed)
        text = sized.to_json()
        limit = 0 if budget is None else max(1, _native.parse_budget(budget_text(budget), text))
        network = _TimedNetwork(stages, batch, sized)
        text = _native.profile_chain(network, repeats, limit, *clock_of(device), text)
    return stages, Chain.from_dict(json.loads(text))
