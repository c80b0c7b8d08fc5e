"""The drop-in module."""

import copy
import itertools
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch

from tare import _native
from tare.checkpointing._chain import Chain, Size, budget_text
from tare.checkpointing._plan import Plan, plan
from tare.checkpointing._statistics import CheckpointStatistics
from tare.checkpointing._torch_objects import running_module
from tare.checkpointing._torch_profile import profile_layers
from tare.checkpointing._torch_stage import Batch, Stage, autocast_now, blocks_for, runs_in_order
from tare.checkpointing._torch_step import TrainingStep
from tare.profiling._torch_state import device_of, tensors_in


def as_sequential(layers: Any) -> Any:
    if isinstance(layers, Checkpointed) or (
        isinstance(layers, torch.nn.Module) and runs_in_order(layers)
    ):
        return layers
    if isinstance(layers, torch.nn.Module) and not isinstance(layers, torch.nn.ModuleList):
        raise TypeError(
            f"a {type(layers).__name__} has a forward of its own, so its order is not known: give "
            "an nn.Sequential, or a list of the blocks that run one after another, or use fit()"
        )
    model = torch.nn.Sequential(*layers)
    model.training = any(module.training for module in model)
    return model


@dataclass(frozen=True)
class _Prepared:
    shapes: list[int]  # every side of every tensor in the batch
    stages: list[Stage]
    plan: Plan

    def covers(self, shapes: list[int]) -> bool:
        return all(map(int.__le__, shapes, self.shapes))


class Checkpointed(torch.nn.Sequential):  # type: ignore[misc]
    """Shares its layers, and their names, with the model that it was made from."""

    _bypass_hook: Any = None

    def __init__(self, layers: Any, budget: Size, chain: Chain | None, repeats: int) -> None:
        super().__init__()
        source = vars(as_sequential(layers))
        self.__dict__.update({name: _own_copy(each) for name, each in source.items()})
        self.statistics = CheckpointStatistics()
        self.plan: Plan | None = None  # of the latest batch
        self._budget, self._chain, self._repeats = budget_text(budget), chain, repeats
        self._prepared: dict[object, list[_Prepared]] = {}

    def prepare(self, *inputs: Any, **kwargs: Any) -> Plan:
        """Plans for such a batch in the present mode, unless that is done already."""
        batch = Batch.of(inputs, kwargs)
        return self._prepared_for(batch, device_of(self, batch)).plan

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        self._stop_watching()
        batch = Batch.of(inputs, kwargs)
        needs = itertools.chain(self.parameters(), tensors_in(batch))
        if not (torch.is_grad_enabled() and any(each.requires_grad for each in needs)):
            return Stage(blocks_for(self, batch))(batch.first, batch)
        if torch.compiler.is_compiling():
            return torch.compiler.disable(self._step)(batch)
        return self._step(batch)

    def _step(self, batch: Batch) -> Any:
        device = device_of(self, batch)
        prepared = self._prepared_for(batch, device)
        return TrainingStep(prepared.stages, prepared.plan, self.statistics, device).run(batch)

    def _prepared_for(self, batch: Batch, device: Any) -> _Prepared:
        """A plan holds for every batch that is no larger, while nothing else changes."""
        tensors = list(tensors_in(batch))
        mode = (
            device,
            autocast_now(device),
            len(batch.args),
            tuple(batch.kwargs),
            tuple(
                (module, module.training)
                for _, module in self.named_modules(remove_duplicate=False)
            ),
            tuple(
                (each.dtype, each.ndim, each.requires_grad)
                for each in (*tensors, *self.parameters())
            ),
        )
        shapes = [side for tensor in tensors for side in tensor.shape]
        known = self._prepared.get(mode, [])
        prepared = next((each for each in known if each.covers(shapes)), None)
        if prepared is None:
            prepared = self._plan_for(batch, shapes, 1 if known else self._repeats)
            self._prepared[mode] = [*known, prepared]
        self.plan = prepared.plan
        return prepared

    def _plan_for(self, batch: Batch, shapes: list[int], repeats: int) -> _Prepared:
        stages, chain = profile_layers(self, batch, self._budget, repeats, self._chain)
        planned = plan(chain, self._budget)
        if not planned.feasible:
            raise ValueError(_native.report_plan(planned._handle).splitlines()[-1])
        # A share is of the first batch, and the times given were that batch's too.
        self._budget, self._chain = str(planned.budget_bytes), None
        return _Prepared(shapes, stages, planned)

    def __iter__(self) -> Iterator[Any]:
        self._watch_for_bypass(next(iter(self._modules.values()), None))
        layers: Iterator[Any] = iter(self._modules.values())
        return layers

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            part = torch.nn.Sequential(OrderedDict(list(self._modules.items())[index]))
            self._watch_for_bypass(next(iter(part), None))
            return part
        layer = super().__getitem__(index)
        self._watch_for_bypass(layer)
        return layer

    def _watch_for_bypass(self, layer: Any) -> None:
        """A forward that takes out a layer may only want to look at it, so wait for a call."""
        if layer is None or torch.compiler.is_compiling() or not torch.is_grad_enabled():
            return
        if (caller := running_module()) is not None and self in caller.modules():
            self._stop_watching()
            self._bypass_hook = layer.register_forward_pre_hook(self._warn_of_bypass)

    def _stop_watching(self) -> None:
        if self._bypass_hook:
            self._bypass_hook.remove()
            self._bypass_hook = None

    def _warn_of_bypass(self, *_: Any) -> None:
        self._stop_watching()
        warnings.warn(
            "the model calls these layers one by one and never their checkpoint() wrapper, so "
            "nothing is checkpointed: use tare.checkpointing.fit(model, budget, ...) instead",
            RuntimeWarning,
            stacklevel=1,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A copy plans again on its first batch."""
        self._stop_watching()
        return {**super().__getstate__(), "plan": None, "_prepared": {}}

    def extra_repr(self) -> str:
        return f"budget={self._budget}"


def _own_copy(attribute: Any) -> Any:
    return copy.copy(attribute) if isinstance(attribute, dict | set) else attribute
