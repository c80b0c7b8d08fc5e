"""Where a model's time goes, as a table and as a Run."""

import math
from dataclasses import dataclass, field, replace

from tare import _native
from tare._record import Record
from tare._text import Printable
from tare.core._point import Metric, Point
from tare.core._run import MetricDef, MetricDirection, Run, run_to_json
from tare.statistics import mean_interval

_MOST_ROWS = 40

_LOWER, _INFO = MetricDirection.LOWER, MetricDirection.INFO
_METRIC_DEFS = tuple(
    MetricDef(name=name, unit=unit, direction=direction, description=description)
    for name, unit, direction, description in [
        ("forward_time", "s", _LOWER, "Forward pass of the module and its children"),
        ("self_forward_time", "s", _INFO, "Forward pass outside its children"),
        ("backward_time", "s", _LOWER, "Backward pass of the module and its children"),
        ("self_backward_time", "s", _INFO, "Backward pass outside its children"),
        ("saved_bytes", "B", _LOWER, "Activations that it and its children save for backward"),
        ("self_saved_bytes", "B", _INFO, "Activations saved outside its children"),
        ("forward_flops", "FLOP", _INFO, "Of its and its children's matrix products, forward"),
        ("peak_flops", "FLOP/s", _INFO, "The machine's, in float32 and on as many threads"),
        ("calls", "", _INFO, "Calls in one forward pass"),
        ("step_time", "s", _LOWER, "A whole step without hooks"),
        ("hook_time", "s", _INFO, "What the hooks add to a step, which module times include"),
    ]
)


def mean_of(samples: list[float]) -> Metric:
    """With its 95% interval, if there is more than one sample. That of times stops at 0."""
    found = mean_interval(samples)
    metric = Metric(value=found.estimate, n=len(samples), samples=tuple(samples))
    if math.isnan(found.lower):
        return metric
    lower = max(found.lower, 0.0) if min(samples) >= 0 else found.lower
    return replace(metric, lower=lower, upper=found.upper, confidence=found.confidence)


@dataclass(frozen=True, kw_only=True)
class ModuleCost(Record):
    """One module in one step. Times are means, and `self_` leaves the children out."""

    name: str  # the model's name, and then the path that `named_modules` gives
    kind: str
    depth: int
    metrics: dict[str, Metric] = field(repr=False)
    unavailable: dict[str, str]  # why each value that is None is so
    calls: int
    forward_sec: float | None
    self_forward_sec: float | None
    backward_sec: float | None
    self_backward_sec: float | None
    saved_bytes: int | None
    self_saved_bytes: int | None
    forward_flops: int | None = None


@dataclass(frozen=True, kw_only=True)
class ModuleProfile(Record, Printable):
    """`profile["layer1.0"]` is that submodule's cost, and `profile[""]` the whole model's."""

    modules: tuple[ModuleCost, ...] = field(repr=False)  # each parent before its children
    loss: ModuleCost | None = field(repr=False)
    conditions: dict[str, str]
    step_time: Metric | None = field(repr=False)  # without hooks; None while timers are off
    hook_time: Metric | None = field(repr=False)  # what they add, from paired steps
    warnings: tuple[str, ...]
    peak_flops: float | None = None  # of this machine; None unless it ran on the CPU in float32

    def __getitem__(self, path: str) -> ModuleCost:
        name = f"{self.modules[0].name}.{path}" if path else self.modules[0].name
        for cost in self.modules:
            if cost.name == name:
                return cost
        raise KeyError(f"the model has no module {path!r}")

    def to_run(self) -> Run:
        """One Point for each module. The model's own also has `step_time` and `hook_time`."""
        return self._fill(Run.here([]))

    def table(self, depth: int | None = None, *, fold: bool = True) -> str:
        """The tree down to `depth`. By default, as deep as fits in 40 rows.

        With `fold`, equal layers share a row, which has their sum.
        """
        depths, run = [cost.depth for cost in self._costs()], run_to_json(self._fill(Run()))
        tried = range(max(*depths, 1), 0, -1) if depth is None else [max(depth, 0)]
        for depth in tried:
            text = _native.report_text(depth + 1, not fold, run)
            if text.partition("\n\n")[0].count("\n") <= _MOST_ROWS:
                break
        assert depth is not None
        if hidden := sum(each > depth for each in depths):
            hint = f"Deeper modules: {hidden}. See them with .table(depth={depth + 1})."
            text = text.replace("\n\n", f"\n\n{hint}\n", 1)
        return text.rstrip()

    def __str__(self) -> str:
        return self.table()

    def _costs(self) -> tuple[ModuleCost, ...]:
        return (*self.modules, self.loss) if self.loss else self.modules

    def _point(self, cost: ModuleCost) -> Point:
        point = Point(name=cost.name, scenario="modules", conditions=self.conditions)
        if not cost.metrics:
            return replace(point, status="skipped", reason=cost.unavailable["forward_time"])
        return replace(point, metrics=cost.metrics, unavailable=cost.unavailable)

    def _fill(self, run: Run) -> Run:
        model, *others = map(self._point, self._costs())
        whole = {"step_time": self.step_time, "hook_time": self.hook_time}
        whole["peak_flops"] = Metric(value=self.peak_flops) if self.peak_flops else None
        metrics = model.metrics | {name: metric for name, metric in whole.items() if metric}
        return replace(
            run,
            kind="modules",
            points=(replace(model, metrics=metrics, warnings=self.warnings), *others),
            metric_defs={each.name: each for each in _METRIC_DEFS},
            metadata={"module_types": " ".join(it.kind.replace(" ", "_") for it in self._costs())},
        )
