"""Where a PyTorch model's time goes. The `_torch` modules import PyTorch, so they load late."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from tare import _native
from tare.core._point import Metric
from tare.core._run import Run
from tare.profiling._adaptive import measure_machine
from tare.profiling._module_profile import ModuleCost, ModuleProfile, mean_of
from tare.profiling._timer import Timer

if TYPE_CHECKING:
    from tare.profiling._torch_flops import FlopCounter
    from tare.profiling._torch_steps import StepCounts, Steps, StepTimes

_TIMERS_OFF = "timers are switched off, by tare.runtime.cuda_event_timers or TARE_TIMERS=0"
_NO_GRADIENTS = "gradients are switched off"
_NO_ROOTS = "no tensor found in the result requires a gradient"
_ALWAYS_COMPILES = "it compiled again in every step"
_NOTABLE_HOOK_SHARE = 0.1
_NOTABLE_TIME_SHARE, _NOTABLE_NOISE = 0.02, 0.25
_MOST_RECOMPILES = 10  # by default torch.compile gives up after 8
_MACHINE_SEC = 0.5


def profile_modules(
    model: Any,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    loss_fn: Callable[[Any], Any] | None = None,
    backward: bool = True,
    repeats: int = 10,
    warmup: int = 2,
    name: str | None = None,
    machine: Run | None = None,
) -> ModuleProfile:
    """Time and activation memory by module of `model(*inputs, **kwargs)`.

    The backward pass starts at `loss_fn(output)`, or else at the output's `loss`, or else at all
    its tensors. `backward=False` runs under `no_grad`. The model and batch are left as they were.
    `machine` is a Run of `measure_machine`; by default it is measured briefly, once in a process.
    See docs/measure/modules.md.
    """
    import torch

    from tare.profiling._torch_state import device_of, preserved
    from tare.profiling._torch_steps import Steps

    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"a {type(model).__name__} is not a torch.nn.Module")
    if repeats < 1 or warmup < 0:
        raise ValueError("repeats must be at least 1, and warmup at least 0")
    root = name or type(model).__name__
    modules = dict(model.named_modules(prefix=root, remove_duplicate=False))
    batch = inputs, dict(kwargs or {})
    device = device_of(model, batch)
    # Marks that followed the model into its side streams would not be in order.
    timer = Timer(device, torch.cuda.current_stream(device) if device.type == "cuda" else None)
    with_gradients = backward and torch.is_grad_enabled()

    with preserved(model, device) as gradients, torch.set_grad_enabled(with_gradients):
        steps = Steps(
            modules=modules,
            batch=batch,
            loss_fn=loss_fn,
            loss_name=f"{root} loss",
            gradients=gradients,
            timer=timer,
        )
        counts = steps.count()
        plain, timed, recompiles = _time_pairs(steps, warmup, repeats)
        flops = steps.count_flops()

    no_backward = None if counts.has_backward else _NO_ROOTS if with_gradients else _NO_GRADIENTS
    found = _Findings(
        counts=counts,
        flops=flops,
        timed=timed,
        no_backward=no_backward,
        no_times=_ALWAYS_COMPILES if recompiles and not timed else _TIMERS_OFF,
    )
    added = [
        sum(step.forward.values()) + sum(step.backward.values()) - seconds
        for step, seconds in zip(timed, plain, strict=True)
    ]
    step_time, hook_time = (mean_of(plain), mean_of(added)) if timed else (None, None)
    costs = found.tree(modules)
    has_peak = timed and device.type == "cpu" and flops.flops and flops.is_float32
    return ModuleProfile(
        modules=costs,
        loss=None if loss_fn is None else found.cost([steps.loss_name], "loss_fn", 0),
        conditions={
            "clock": timer.device,
            "mode": "train" if model.training else "eval",
            "gradients": "on" if with_gradients else "off",
            "threads": str(torch.get_num_threads()),
        },
        step_time=step_time,
        hook_time=hook_time,
        warnings=found.warnings(step_time, hook_time) + _doubts(costs, recompiles if timed else 0),
        peak_flops=_peak_flops(machine or _this_machine(), torch.get_num_threads())
        if has_peak
        else None,
    )


def _time_pairs(
    steps: "Steps", warmup: int, repeats: int
) -> tuple[list[float], list["StepTimes"], int]:
    """Steps without and with hooks take turns to go first, so that drift favours neither.

    A pair in which something compiled is taken again. The last result counts those.
    """
    from tare.profiling._torch_state import count_compilations

    plain: list[float] = []
    timed, recompiles = [], 0
    for turn in range(warmup + repeats + _MOST_RECOMPILES):
        if len(plain) == repeats or not _native.timers_enabled():
            break
        compilations = count_compilations()
        if turn % 2:
            by_module, whole = steps.by_module(), steps.plain()
        else:
            whole, by_module = steps.plain(), steps.by_module()
        if turn >= warmup and count_compilations() != compilations:
            recompiles += 1
        elif turn >= warmup:
            plain.append(whole)
            timed.append(by_module)
    return (plain, timed, recompiles) if _native.timers_enabled() else ([], [], 0)


@cache
def _this_machine() -> Run:
    return measure_machine(_MACHINE_SEC)


def _peak_flops(machine: Run, threads: int) -> float | None:
    found = {name: each.value for point in machine.points for name, each in point.metrics.items()}
    if not found.keys() >= {"peak_flops", "peak_flops_one_thread"}:
        return None
    return min(found["peak_flops"], threads * found["peak_flops_one_thread"])


def _doubts(costs: Sequence[ModuleCost], recompiles: int) -> tuple[str, ...]:
    whole = (costs[0].forward_sec or 0) + (costs[0].backward_sec or 0)
    noise = [
        (metric.upper / metric.value - 1, cost.name)
        for cost in costs
        for metric in map(cost.metrics.get, ("forward_time", "backward_time"))
        if metric and metric.upper and metric.value > _NOTABLE_TIME_SHARE * whole
    ]
    noisy = {name for width, name in noise if width > _NOTABLE_NOISE}
    found = []
    if noisy:
        width, name = max(noise)
        found.append(
            f"Noise makes {len(noisy)} of the main modules' times unreliable, by up to "
            f"±{width:.0%} for {name}. Use more repeats, or a quieter machine."
        )
    if recompiles:
        found.append(
            f"It compiled after the warm-up, so {recompiles} pairs of steps were left out."
        )
    return tuple(found)


@dataclass(frozen=True, kw_only=True)
class _Findings:
    counts: "StepCounts"
    flops: "FlopCounter"
    timed: list["StepTimes"]
    no_backward: str | None  # the reason
    no_times: str  # likewise, if there are none

    def tree(self, modules: dict[str, Any]) -> tuple[ModuleCost, ...]:
        root = next(iter(modules))
        families: dict[str, list[str]] = defaultdict(list)
        for name in modules:
            ancestor = name
            while len(ancestor) >= len(root):
                families[ancestor].append(name)
                ancestor = ancestor.rpartition(".")[0]
        return tuple(
            self.cost(families[name], type(module).__name__, name.count(".") - root.count("."))
            for name, module in modules.items()
        )

    def cost(self, family: Sequence[str], kind: str, depth: int) -> ModuleCost:
        """`family` is a module's name, and then those of all its descendants."""
        calls = self.counts.calls
        # A model may skip layers at random, so the counted step alone does not say what ran.
        ran = any(calls[each] or any(each in it.forward for it in self.timed) for each in family)
        metrics = {"calls": Metric(value=calls[family[0]])} if ran else {}
        unavailable: dict[str, str] = {}
        for measure in ("forward_time", "backward_time", "saved_bytes"):
            reason = self._why_unknown(measure, family) if ran else "it was not called by this name"
            for key, names in ((measure, family), (f"self_{measure}", family[:1])):
                if reason:
                    unavailable[key] = reason
                else:
                    metrics[key] = self._total(measure, names)
        if uncounted := self.flops.uncounted.intersection(family):
            unavailable["forward_flops"] = f"PyTorch has no formula for what {min(uncounted)} runs"
        elif ran:
            metrics["forward_flops"] = Metric(value=sum(self.flops.flops[each] for each in family))
        else:
            unavailable["forward_flops"] = "it was not called by this name"
        values: dict[str, Any] = {key: metric.value for key, metric in metrics.items()}
        return ModuleCost(
            name=family[0],
            kind=kind,
            depth=depth,
            metrics=metrics,
            unavailable=unavailable,
            calls=calls[family[0]],
            forward_sec=values.get("forward_time"),
            self_forward_sec=values.get("self_forward_time"),
            backward_sec=values.get("backward_time"),
            self_backward_sec=values.get("self_backward_time"),
            saved_bytes=values.get("saved_bytes"),
            self_saved_bytes=values.get("self_saved_bytes"),
            forward_flops=values.get("forward_flops"),
        )

    def warnings(self, step: Metric | None, hooks: Metric | None) -> tuple[str, ...]:
        found = []
        if not self.timed:
            found.append(f"Nothing was timed: {self.no_times}.")
        if self.no_backward == _NO_ROOTS:
            found.append(f"There was no backward pass: {_NO_ROOTS}. Give a loss_fn, if one does.")
        if step and hooks and (hooks.lower or 0) > _NOTABLE_HOOK_SHARE * step.value:
            found.append("The hooks inflate the times of small modules. Try a larger batch.")
        return tuple(found)

    def _why_unknown(self, measure: str, family: Sequence[str]) -> str | None:
        if measure != "forward_time" and self.no_backward:
            return self.no_backward
        if measure == "saved_bytes":
            unsized = self.counts.unsized.intersection(family)
            return f"{min(unsized)} saves a tensor that does not show its size" if unsized else None
        if not self.timed:
            return self.no_times
        if measure == "backward_time" and not any(
            each in step.backward for step in self.timed for each in family
        ):
            return "no gradient is computed in it"
        return None

    def _total(self, measure: str, names: Sequence[str]) -> Metric:
        if measure == "saved_bytes":
            return Metric(value=sum(self.counts.saved_bytes[name] for name in names))
        passes = [it.forward if measure == "forward_time" else it.backward for it in self.timed]
        return mean_of([sum(seconds.get(name, 0.0) for name in names) for seconds in passes])
