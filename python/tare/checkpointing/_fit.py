"""Checkpointing any PyTorch model in place. The `_torch` modules import it, so they load late."""

import json
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from tare import _native
from tare._text import Printable
from tare.checkpointing._chain import budget_text
from tare.checkpointing._statistics import CheckpointStatistics
from tare.core._run import Run, run_from_json


@dataclass(frozen=True)
class Budget:
    """A budget, with what `fit` cannot see in the model."""

    size: int | float | str
    _: KW_ONLY
    total: bool = False  # it covers the weights, their gradients and the optimizer's state too
    optimizer: Any = None  # an optimizer, or its class
    loss: Callable[[Any], Any] | None = None  # from the model's output, unless that has one
    keep_outputs: bool = True  # the caller holds them, such as the logits, during the backward pass

    def __post_init__(self) -> None:
        budget_text(self.size)
        if self.total and self.optimizer is None:
            raise ValueError(
                "a total budget needs the optimizer, as in optimizer=torch.optim.AdamW"
            )


class Option(NamedTuple):
    peak_bytes: int
    recompute_seconds: float
    recompute_count: int


@dataclass(frozen=True, kw_only=True)
class Curve(Printable):
    """How time trades against memory, from the least that fits up to the plain step."""

    options: tuple[Option, ...]
    _handle: "_native._RecomputePlan" = field(repr=False, compare=False)

    def to_run(self, name: str = "step") -> Run:
        return run_from_json(_native.recompute_to_run(self._handle, name))

    def __str__(self) -> str:
        return _native.report_recompute(self._handle, True).rstrip()


@dataclass(frozen=True, kw_only=True)
class StepPlan(Printable):
    """What a step repeats. Peaks and budgets leave out the weights and their gradients."""

    feasible: bool
    budget_bytes: int
    peak_bytes: int
    activation_bytes: int  # of that peak
    min_budget_bytes: int
    store_all_bytes: int
    store_all_seconds: float
    recompute_seconds: float
    recompute_count: int  # operators
    weight_bytes: int
    gradient_bytes: int
    optimizer_bytes: int | None
    trade_off: Curve = field(repr=False)

    @staticmethod
    def _read(handle: "_native._RecomputePlan", sizes: tuple[int, int, int | None]) -> "StepPlan":
        data = json.loads(_native.recompute_json(handle))
        curve = Curve(options=tuple(Option(**row) for row in data.pop("curve")), _handle=handle)
        fixed = dict(zip(("weight_bytes", "gradient_bytes", "optimizer_bytes"), sizes, strict=True))
        return StepPlan(**data | fixed, trade_off=curve)

    def to_run(self, name: str = "step") -> Run:
        return self.trade_off.to_run(name)

    def __str__(self) -> str:
        return _native.report_recompute(self.trade_off._handle, False).rstrip()


class Fitted(Printable):
    """The handle that `fit` returns."""

    def __init__(self, forward: Any) -> None:
        self._forward = forward

    @property
    def plan(self) -> StepPlan:
        """Of the latest batch."""
        plan: StepPlan = self._forward.plan
        return plan

    @property
    def statistics(self) -> CheckpointStatistics:
        """A pass is through one operator."""
        statistics: CheckpointStatistics = self._forward.statistics
        return statistics

    def remove(self) -> None:
        """Gives the model its plain forward pass back."""
        self._forward.remove()

    def __str__(self) -> str:
        return str(self.plan)


def fit(model: Any, budget: int | float | str | Budget, /, *args: Any, **kwargs: Any) -> Fitted:
    """Changes `model` in place so that a training step stays within `budget`.

    The other arguments are a sample call. `budget` is bytes, text such as "6GiB", or a percentage
    of the plain step's peak. It leaves out the weights and their gradients, unless a `Budget` says
    otherwise. If nothing fits, ValueError names the smallest budget and what holds it.
    """
    from tare.checkpointing._torch_forward import install

    return Fitted(
        install(model, budget if isinstance(budget, Budget) else Budget(budget), args, kwargs)
    )
