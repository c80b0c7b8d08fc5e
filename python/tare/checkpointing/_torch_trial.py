"""Watching a model's step on a sample batch, and leaving both as they were."""

import copy
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from tare import _native
from tare.checkpointing._fit import Budget
from tare.checkpointing._torch_allocator import allocator_of
from tare.checkpointing._torch_meter import gradients_of, loss_of, trainable
from tare.checkpointing._torch_objects import cache_advice, reachable
from tare.checkpointing._torch_operators import Key
from tare.checkpointing._torch_rehearsal import Rehearsal
from tare.checkpointing._torch_stage import bytes_in, storages_in
from tare.checkpointing._torch_survey import FREE, NEED, RELEASE, RESERVE, SAVE, Survey
from tare.profiling._torch_state import fresh_copy, preserved

# What a loss that was not watched may take, in outputs. A mean of squares needs four, and cross
# entropy three.
_LOSS_COPIES = 4


@dataclass(frozen=True)
class WatchedStep:
    events: list[tuple[Any, ...]]
    keys: list[Key]
    tensors: list[tuple[Key, int]]
    backward_seconds: float
    advice: str  # for when nothing fits

    def drops(self, plan: "_native._RecomputePlan") -> dict[Key, tuple[int, ...]]:
        drops: dict[Key, tuple[int, ...]] = dict.fromkeys(self.keys, ())
        for number, (key, position) in enumerate(self.tensors, 1):
            if _native.recompute_drops(plan, number):
                drops[key] += (position,)
        return drops


def tensors_of(value: Any) -> list[Any]:
    return [each for _, each in reachable(value) if isinstance(each, torch.Tensor)]


def _copy_of(batch: Any) -> Any:
    """An argument such as a cache may be changed by the call. Functions and modules are shared."""
    shared = {id(each): each for _, each in reachable(batch) if callable(each)}
    return copy.deepcopy(batch, shared | {id(each): fresh_copy(each) for each in tensors_of(batch)})


def _restore_attributes(module: Any, attributes: dict[str, Any]) -> None:
    for name in vars(module).keys() - attributes.keys():
        del vars(module)[name]
    vars(module).update(attributes)


def _shrunk(gradient: Any) -> Any:
    """Weights' gradients are outside the budget, and may be there already."""
    return gradient if gradient.is_sparse else gradient.new_zeros(()).expand_as(gradient)


class Trial:
    def __init__(
        self, model: Any, forward: Callable[..., Any], batch: Any, budget: Budget, device: Any
    ) -> None:
        self._model, self._forward, self._batch = model, forward, batch
        self._loss, self._keeps_outputs, self._device = budget.loss, budget.keep_outputs, device
        self._batch_bytes = sum(
            each.numel() * each.element_size()
            for each in {id(each): each for each in tensors_of(batch)}.values()
            if each.device.type == device.type
        )

    def watch(self, agree_on: Callable[[dict[str, float]], dict[str, float]]) -> WatchedStep:
        """`agree_on` may replace the times that were measured for each kind of call."""
        # Compiling and a kernel's first call would otherwise pass for the step's own costs.
        self._warm_up()
        survey, reserve, advice = self._survey()
        events = survey.events(agree_on(survey.seconds_by_kind()), self._batch_bytes)
        events.append((RESERVE, reserve))
        if not self._keeps_outputs:
            events += [(FREE, number) for number in sorted(survey.outputs)]
        keys = [seen.key for seen in survey.calls]

        # Until the backward pass has been seen, it is taken to mirror the forward pass.
        saves = [each[1] for each in events if len(each) == 2 and each[0] == SAVE]
        guess = [(kind, number) for number in reversed(saves) for kind in (NEED, RELEASE)]
        step = WatchedStep(events + guess, keys, survey.tensors, 0, advice)
        drops = step.drops(_native.plan_recompute(step.events, None, False, 0, 0, None, 0))
        if any(key[2] == "compiled graph" for key in keys):
            self._rehearse(drops, survey)  # which compiles the backward pass
        rehearsal = self._rehearse(drops, survey)
        events += rehearsal.events(self._batch_bytes)
        return WatchedStep(events, keys, survey.tensors, rehearsal.backward_seconds(), advice)

    def _warm_up(self) -> None:
        def refuse(_: None) -> None:
            raise ValueError(
                "the model takes gradients inside its own forward, so it cannot be fitted"
            )

        with (
            self._run() as (forward, _),
            torch.autograd.graph.saved_tensors_hooks(lambda _: None, refuse),
        ):
            self._loss_of(forward())

    def _survey(self) -> tuple[Survey, int, str]:
        allocator = allocator_of(self._device)
        with self._run() as (forward, _), allocator.reading():
            survey = Survey(self._model, self._device, allocator)
            with survey.watching():
                output = forward()
                survey.is_in_loss = True
                _, reserve = self._loss_of(output)
            survey.finish(output)
            advice = cache_advice(output)
            del output
        if reserve and not advice:
            advice = (
                f"The output has no loss, so {_LOSS_COPIES} times its size is set aside for one. "
                "To measure yours, give Budget(size, loss=...)."
            )
        elif self._keeps_outputs and not advice:
            advice = "If your loop holds only the loss, give Budget(size, keep_outputs=False)."
        return survey, reserve, advice

    def _rehearse(self, drops: Any, survey: Survey) -> Rehearsal:
        allocator = allocator_of(self._device)
        with self._run() as (forward, sources), allocator.reading():
            rehearsal = Rehearsal(self._model, drops, self._device, allocator, survey.tensors)
            with rehearsal.forward_pass():
                output = forward()
                loss, _ = self._loss_of(output)
            rehearsal.run_backward(partial(gradients_of, loss, sources))
            del output, loss
        return rehearsal

    def _loss_of(self, output: Any) -> tuple[Any, int]:
        """With the bytes to set aside, if the real loss is not known."""
        if self._loss is not None:
            return self._loss(output), 0
        outputs = trainable(output)
        if not outputs:
            raise ValueError(
                "no output of the model needs a gradient, so there is nothing to checkpoint"
            )
        if scalars := [each for each in outputs if each.ndim == 0]:
            return sum(scalars[1:], scalars[0]), 0
        size = sum(each.numel() * max(4, each.element_size()) for each in outputs)
        return loss_of(outputs, []), _LOSS_COPIES * size

    @contextmanager
    def _run(self) -> Iterator[tuple[Callable[[], Any], list[Any]]]:
        """Gives the forward pass to call, and what to take the gradients of."""
        with ExitStack() as undo:
            undo.enter_context(torch.enable_grad())
            undo.enter_context(preserved(self._model, self._device))
            for module in self._model.modules():
                undo.callback(_restore_attributes, module, dict(vars(module)))
            weights = trainable(list(self._model.parameters()))
            for weight in weights:
                undo.callback(weight.register_hook(_shrunk).remove)
            torch.clear_autocast_cache()
            args, kwargs = _copy_of(self._batch)
            yield (
                partial(self._forward, *args, **kwargs),
                [*weights, *trainable(tensors_of((args, kwargs)))],
            )


def weight_bytes(model: Any) -> tuple[int, int]:
    """Of the weights and buffers, and of the gradients."""
    weights = list(model.parameters())
    gradients = sum(each.numel() * each.element_size() for each in trainable(weights))
    return bytes_in(storages_in([*weights, *model.buffers()])), gradients


def optimizer_bytes(optimizer: Any, model: Any) -> int:
    """State is made at the first update. Before that, one on a small matrix shows how much."""
    if not isinstance(optimizer, type) and optimizer.state:
        return bytes_in(storages_in(tensors_of(list(optimizer.state.values()))))
    groups = (
        [{"params": list(model.parameters())}]
        if isinstance(optimizer, type)
        else optimizer.param_groups
    )
    kind, total = optimizer if isinstance(optimizer, type) else type(optimizer), 0
    for group in groups:
        if weights := trainable(group["params"]):
            sample = torch.nn.Parameter(weights[0].new_zeros(128, 128))
            sample.grad = torch.ones_like(sample)
            probe = kind([group | {"params": [sample]}])
            probe.step()
            state = [each for each in tensors_of(probe.state[sample]) if each.ndim]
            total += (
                bytes_in(storages_in(state))
                * sum(each.numel() for each in weights)
                // sample.numel()
            )
    return total
