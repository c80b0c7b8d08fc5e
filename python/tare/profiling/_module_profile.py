"""Where a model's time goes, as a table and as a Run."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace

from tare._record import Record
from tare._text import Printable, quantity, table
from tare.core._point import Metric, Point
from tare.core._run import MetricDef, MetricDirection, Run
from tare.statistics import mean_interval

_MOST_ROWS = 40
_WIDEST_LABEL = 34
_MOST_KINDS = 4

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
        ("calls", "", _INFO, "Calls in one forward pass"),
        ("step_time", "s", _LOWER, "A whole step without hooks"),
        ("hook_time", "s", _INFO, "What the hooks add to a step, which module times include"),
    ]
)


def mean_of(samples: list[float]) -> Metric:
    """With its 95% interval, if there is more than one sample."""
    found = mean_interval(samples)
    metric = Metric(value=found.estimate, n=len(samples), samples=tuple(samples))
    if math.isnan(found.lower):
        return metric
    return replace(metric, lower=found.lower, upper=found.upper, confidence=found.confidence)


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


@dataclass(frozen=True, kw_only=True)
class ModuleProfile(Record, Printable):
    """`profile["layer1.0"]` is that submodule's cost, and `profile[""]` the whole model's."""

    modules: tuple[ModuleCost, ...] = field(repr=False)  # each parent before its children
    loss: ModuleCost | None = field(repr=False)
    conditions: dict[str, str]
    step_time: Metric | None = field(repr=False)  # without hooks; None while timers are off
    hook_time: Metric | None = field(repr=False)  # what they add, from paired steps
    warnings: tuple[str, ...]

    def __getitem__(self, path: str) -> ModuleCost:
        name = f"{self.modules[0].name}.{path}" if path else self.modules[0].name
        for cost in self.modules:
            if cost.name == name:
                return cost
        raise KeyError(f"the model has no module {path!r}")

    def to_run(self) -> Run:
        """One Point for each module. The model's own also has `step_time` and `hook_time`."""
        model, *others = map(self._point, self._costs())
        whole = {"step_time": self.step_time, "hook_time": self.hook_time}
        metrics = model.metrics | {name: metric for name, metric in whole.items() if metric}
        model = replace(model, metrics=metrics, warnings=self.warnings)
        return Run.here([model, *others], _METRIC_DEFS)

    def table(self, depth: int | None = None) -> str:
        """The tree down to `depth`. By default, as deep as fits in 40 rows."""
        if depth is None:
            depths = sorted(cost.depth for cost in self._costs())
            depth = max(1, depths[_MOST_ROWS] - 1) if len(depths) > _MOST_ROWS else depths[-1]
        shown = [cost for cost in self._costs() if cost.depth <= depth]
        heading = (
            "module",
            "calls",
            "forward",
            "self",
            "backward",
            "self",
            "saved",
            "self",
            "time",
        )
        total = sum(map(_self_seconds, self._costs()))
        lines = [table([heading, *(_row(cost, total) for cost in shown)]), ""]
        if hidden := len(self._costs()) - len(shown):
            lines.append(f"Deeper modules: {hidden}. See them with .table(depth={depth + 1}).")
        if self.step_time and self.hook_time:
            lines += [self._by_kind(total), *self._hook_cost(self.step_time, self.hook_time)]
        return "\n".join([*lines, *(f"Warning: {each}" for each in self.warnings)]).rstrip()

    def __str__(self) -> str:
        return self.table()

    def _costs(self) -> tuple[ModuleCost, ...]:
        return (*self.modules, self.loss) if self.loss else self.modules

    def _point(self, cost: ModuleCost) -> Point:
        point = Point(name=cost.name, scenario="modules", conditions=self.conditions)
        if not cost.metrics:
            return replace(point, status="skipped", reason=cost.unavailable["forward_time"])
        return replace(point, metrics=cost.metrics, unavailable=cost.unavailable)

    def _by_kind(self, total: float) -> str:
        seconds: dict[str, float] = defaultdict(float)
        for cost in self._costs():
            seconds[cost.kind] += _self_seconds(cost)
        most = sorted(seconds.items(), key=lambda item: -item[1])[:_MOST_KINDS]
        shares = (f"{kind} {each / total:.0%}" for kind, each in most if each)
        return f"Self time by type: {', '.join(shares)}."

    def _hook_cost(self, step: Metric, hooks: Metric) -> list[str]:
        added = f"{hooks.value / step.value:+.1%}"
        if hooks.lower is not None and hooks.upper is not None:
            low, high = hooks.lower / step.value, hooks.upper / step.value
            added += f" (95% interval {low:+.1%} to {high:+.1%})"
        clock, mode = self.conditions["clock"], self.conditions["mode"]
        return [
            f"A step without hooks takes {quantity(step.value, 's')} on {clock}, "
            f"in {mode} mode. Times are means, n={step.n}.",
            f"The hooks' cost, which the table includes: {added}.",
        ]


def _self_seconds(cost: ModuleCost) -> float:
    return (cost.self_forward_sec or 0) + (cost.self_backward_sec or 0)


def _row(cost: ModuleCost, total: float) -> tuple[str, ...]:
    label = "  " * cost.depth + cost.name.rpartition(".")[2]
    label += "" if label == cost.kind else f" ({cost.kind})"
    seconds = (cost.forward_sec or 0) + (cost.backward_sec or 0)
    times = cost.forward_sec, cost.self_forward_sec, cost.backward_sec, cost.self_backward_sec
    cells = [(each, "s") for each in times] + [
        (each, "B") for each in (cost.saved_bytes, cost.self_saved_bytes)
    ]
    return (
        label if len(label) <= _WIDEST_LABEL else label[: _WIDEST_LABEL - 1] + "…",
        str(cost.calls),
        *(
            "-" if value is None else quantity(value, unit) if value else "0"
            for value, unit in cells
        ),
        f"{seconds / total:.0%}" if seconds else "-",
    )
