"""One step of a PyTorch model: plain, timed by module, or with its activations counted."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from tare.profiling._timer import Timer
from tare.profiling._torch_flops import FlopCounter
from tare.profiling._torch_state import Gradients, fresh_copy, tensors_in, uncompiled
from tare.profiling._torch_tracker import Activations, Tracker, new_nodes


@dataclass(frozen=True, kw_only=True)
class StepCounts:
    """What a step does, apart from taking time. Everything is by module, without its children."""

    calls: Counter[str]
    saved_bytes: Counter[str]
    unsized: set[str]  # those that saved a tensor of unknown size
    has_backward: bool


@dataclass(frozen=True, kw_only=True)
class StepTimes:
    """Seconds by module, without its children."""

    forward: dict[str, float]
    backward: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Steps:
    modules: dict[str, Any]  # the model comes first
    batch: tuple[tuple[Any, ...], dict[str, Any]]
    loss_fn: Callable[[Any], Any] | None
    loss_name: str
    gradients: Gradients
    timer: Timer

    @property
    def _model(self) -> Any:
        return next(iter(self.modules.values()))

    def count(self) -> StepCounts:
        """Apart from the timed steps, since watching every saved tensor is slow."""
        activations, batch = Activations(), self._fresh_batch()
        with Tracker(self.modules, lambda _: None) as tracker, activations.watching(tracker):
            result = self._forward(batch, tracker)
        # The loss function may have parameters too.
        leaves = [
            node.variable for node in new_nodes(result, object()) if hasattr(node, "variable")
        ]
        for leaf in leaves:
            self.gradients.set_aside(leaf)
        return StepCounts(
            calls=tracker.calls,
            saved_bytes=activations.bytes_by_owner(
                [*leaves, *self._model.parameters(), *self._model.buffers()]
            ),
            unsized=activations.unsized,
            has_backward=bool(_roots(result)),
        )

    def count_flops(self) -> FlopCounter:
        """In a pass of its own, since compiled code hides its operators."""
        batch = self._fresh_batch()
        tracker = Tracker(self.modules, lambda _: None)
        counter = FlopCounter(tracker)
        with tracker, uncompiled(), counter:
            self._forward(batch, tracker)
        return counter

    def plain(self) -> float:
        batch = self._fresh_batch()
        self.timer.start()
        result = self._forward(batch, None)
        seconds = self.timer.stop()
        return seconds + self.timer.stop() if self._backward(_roots(result)) else seconds

    def by_module(self) -> StepTimes:
        batch = self._fresh_batch()
        with Tracker(self.modules, self.timer.checkpoint) as tracker:
            self.timer.start()
            result = self._forward(batch, tracker)
            self.timer.stop(tracker.owner)
            forward, roots = self.timer.intervals, _roots(result)
            tracker.follow_backward(roots)
            if not self._backward(roots):
                return StepTimes(forward=forward, backward={})
            self.timer.stop(tracker.owner)
        return StepTimes(forward=forward, backward=self.timer.intervals)

    def _fresh_batch(self) -> Any:
        self.gradients.clear()
        torch.clear_autocast_cache()  # in training, every step casts the weights anew
        return fresh_copy(self.batch)

    def _forward(self, batch: Any, tracker: Tracker | None) -> Any:
        output = self._model(*batch[0], **batch[1])
        if self.loss_fn is None:
            return output
        if tracker:
            tracker.calls[self.loss_name] += 1
            tracker.hand_to(self.loss_name)
        loss = self.loss_fn(output)
        if next(tensors_in(loss), None) is None:
            raise TypeError(f"loss_fn returned a {type(loss).__name__}: it must return a tensor")
        return loss

    def _backward(self, roots: list[Any]) -> bool:
        """Leaves the timer running, unless there is nothing to differentiate."""
        if roots:
            seeds = [torch.ones_like(root) for root in roots]
            self.timer.start()
            torch.autograd.backward(roots, seeds)
        return bool(roots)


def _roots(result: Any) -> list[Any]:
    """Where the backward pass starts: at a `loss` in the result, or else at all its tensors."""
    if not torch.is_grad_enabled():
        return []
    loss = result.get("loss") if isinstance(result, Mapping) else getattr(result, "loss", None)
    chosen = loss if isinstance(loss, torch.Tensor) else result
    return [tensor for tensor in tensors_in(chosen) if tensor.requires_grad]
