"""The forward pass that `fit` gives a model, and its plans for each kind of batch."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import MethodType
from typing import Any

import torch

from tare import _native
from tare._text import quantity
from tare.checkpointing._chain import budget_text
from tare.checkpointing._fit import Budget, StepPlan
from tare.checkpointing._statistics import CheckpointStatistics
from tare.checkpointing._torch_objects import reachable
from tare.checkpointing._torch_operators import is_watched
from tare.checkpointing._torch_recompute import Drops, RecomputingStep
from tare.checkpointing._torch_stage import autocast_now
from tare.checkpointing._torch_trial import (
    Trial,
    WatchedStep,
    optimizer_bytes,
    tensors_of,
    weight_bytes,
)
from tare.profiling._torch_state import device_of

# Of the budget. Calls that the plan does not know may make this much without a warning.
_MOST_UNPLANNED = 0.05


@dataclass(frozen=True)
class _Prepared:
    shapes: list[int]  # every side of every tensor in the batch
    plan: StepPlan
    drops: Drops
    communicates: bool


def _warn(text: str) -> None:
    warnings.warn(text, RuntimeWarning, stacklevel=4)


def _is_distributed() -> bool:
    return bool(torch.distributed.is_available() and torch.distributed.is_initialized())


class FittedForward:
    """An attribute of the model, so that its class stays as it was. Hooks would miss a caller that
    calls `forward` itself, as PEFT does."""

    def __init__(self, model: Any, budget: Budget) -> None:
        self._model, self._previous = model, vars(model).get("forward")
        self._optimizer_bytes = (
            None if budget.optimizer is None else optimizer_bytes(budget.optimizer, model)
        )
        self._budget = replace(budget, total=False, optimizer=None)
        self._is_total, self._is_removed = budget.total, False
        self._also_in_eval = not model.training
        self._seconds: dict[str, float] = {}
        self._prepared: dict[object, list[_Prepared]] = {}
        self.plan: StepPlan | None = None
        self.statistics = CheckpointStatistics()

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        """Where `inspect` finds the signature."""
        return self._previous or MethodType(type(self._model).forward, self._model)

    def __getattr__(self, name: str) -> Any:
        if name not in ("__name__", "__qualname__", "__code__"):
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the model plans again on its first batch."""
        return vars(self) | {"_prepared": {}, "plan": None, "statistics": CheckpointStatistics()}

    def remove(self) -> None:
        # If another library has wrapped this since, it stays in place and only passes calls on.
        self._is_removed = True
        if vars(self._model).get("forward") is self:
            del self._model.forward
            if self._previous is not None:
                self._model.forward = self._previous

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._is_removed or not (
            torch.is_grad_enabled() and (self._model.training or self._also_in_eval)
        ):
            return self.__wrapped__(*args, **kwargs)
        if torch.compiler.is_compiling():
            return torch.compiler.disable(self._step)(args, kwargs, True)
        return self._step(args, kwargs, False)

    def _step(self, args: Any, kwargs: dict[str, Any], was_to_be_compiled: bool) -> Any:
        tensors = [*self._model.parameters(), *tensors_of((args, kwargs))]
        if is_watched() or not any(each.requires_grad for each in tensors):
            return self.__wrapped__(*args, **kwargs)
        if was_to_be_compiled:
            _warn("a fitted model is not compiled as a whole: compile each block instead")
        device = device_of(self._model, (args, kwargs))
        prepared = self.prepare(args, kwargs, device)
        plan = prepared.plan
        self.statistics.record_memory(plan.store_all_bytes, plan.peak_bytes)
        if not plan.recompute_count:
            return self.__wrapped__(*args, **kwargs)
        step = RecomputingStep(self._model, prepared.drops, self.statistics, device)
        with step.forward_pass():
            output = self.__wrapped__(*args, **kwargs)
        if step.unplanned_bytes > _MOST_UNPLANNED * plan.budget_bytes:
            _warn(
                "this step took a path through the model that the sample batch did not. What it "
                "saves there is all held, so it may go over the budget"
            )
        return output

    def prepare(
        self, args: Any, kwargs: dict[str, Any], device: Any, shares_times: bool = False
    ) -> _Prepared:
        """A plan holds for every batch that is no larger, while nothing else changes."""
        parts = list(reachable((args, dict(sorted(kwargs.items())))))
        tensors = [(path, each) for path, each in parts if isinstance(each, torch.Tensor)]
        mode = (
            device,
            autocast_now(device),
            tuple(
                (path, each)
                for path, each in parts
                if isinstance(each, bool) and path.count(".") == 1
            ),
            tuple((path, each.dtype, each.ndim, each.requires_grad) for path, each in tensors),
            tuple(module.training for module in self._model.modules()),
            tuple((each.dtype, each.requires_grad) for each in self._model.parameters()),
        )
        shapes = [side for _, tensor in tensors for side in tensor.shape]
        known = self._prepared.setdefault(mode, [])
        prepared = next((each for each in known if all(map(int.__le__, shapes, each.shapes))), None)
        if prepared is None:
            if known and known[0].communicates:
                raise ValueError(
                    "this batch is larger than the sample, and one rank alone cannot plan again "
                    "for a model that communicates in its forward pass: fit it on the largest batch"
                )
            trial = Trial(self._model, self.__wrapped__, (args, kwargs), self._budget, device)
            step = trial.watch(lambda seconds: self._agree_on(seconds, shares_times))
            plan = self._choose(step, known[-1].plan if known else None)
            communicates = any("c10d" in key[2] for key in step.keys)
            prepared = _Prepared(shapes, plan, step.drops(plan.trade_off._handle), communicates)
            known.append(prepared)
        self.plan = prepared.plan
        return prepared

    def _agree_on(self, seconds: dict[str, float], shares_times: bool) -> dict[str, float]:
        """With the first rank's times, equal batches get the same plan on every rank."""
        if shares_times:
            sent = [seconds]
            torch.distributed.broadcast_object_list(sent, src=0)
            self._seconds = sent[0]
        self._seconds = seconds | self._seconds
        return self._seconds

    def _choose(self, step: WatchedStep, for_smaller: StepPlan | None) -> StepPlan:
        """A percentage is of the smaller batch's peak for as long as that is possible."""
        text = budget_text(self._budget.size)
        is_of_smaller = for_smaller is not None and text.endswith("%")
        if for_smaller and is_of_smaller:
            plan = self._plan(step, str(for_smaller.budget_bytes), False)
            if plan.feasible:
                return plan
        plan = self._plan(step, text, self._is_total)
        if not plan.feasible:
            raise ValueError(f"{plan}\n{step.advice}".rstrip())
        if is_of_smaller:
            _warn(f"for a larger batch, {text} is now {quantity(plan.budget_bytes, 'B')}")
        return plan

    def _plan(self, step: WatchedStep, budget: str, is_total: bool) -> StepPlan:
        sizes = (*weight_bytes(self._model), self._optimizer_bytes)
        handle = _native.plan_recompute(
            step.events, budget, is_total, *sizes, step.backward_seconds
        )
        return StepPlan._read(handle, sizes)


def install(model: Any, budget: Budget, args: Any, kwargs: dict[str, Any]) -> FittedForward:
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"fit takes a torch.nn.Module, not a {type(model).__name__}")
    if isinstance(model, torch.nn.parallel.DistributedDataParallel):
        model = model.module
    if not (args or kwargs):
        raise TypeError(
            "give a sample call's arguments after the budget, as in fit(model, '50%', **batch)"
        )
    earlier = vars(model).get("forward")
    forward = FittedForward(model, budget)
    if isinstance(earlier, FittedForward):
        forward._previous = earlier._previous
    device = device_of(model, (args, kwargs))
    plan = forward.prepare(args, kwargs, device, shares_times=_is_distributed()).plan
    if not plan.recompute_count:
        _warn(
            f"nothing is repeated, since the plain step's {quantity(plan.peak_bytes, 'B')} fit in "
            "the budget. A larger batch will be planned for"
        )
    if isinstance(earlier, FittedForward):
        earlier.remove()
    model.forward = forward
    return forward
