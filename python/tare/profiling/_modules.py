"""Where a PyTorch model's time goes. The `_torch` modules import PyTorch, so they load late."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tare import _native
from tare.core._point import Metric
from tare.profiling._module_profile import ModuleCost, ModuleProfile, mean_of
from tare.profiling._timer import Timer

if TYPE_CHECKING:
    from tare.profiling._torch_steps import StepCounts, Steps, StepTimes

_TIMERS_OFF = "timers are switched off, by tare.runtime.cuda_event_timers or TARE_TIMERS=0"
_NO_GRADIENTS = "gradients are switched off"
_NO_ROOTS = "no tensor found in the result requires a gradient"
_NOTABLE_HOOK_SHARE = 0.1


def profile_modules(
    model: Any,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    loss_fn: Callable[[Any], Any] | None = None,
    backward: bool = True,
    repeats: int = 10,
    warmup: int = 2,
    name: str | None = None,
) -> ModuleProfile:
    """Time and activation memory by module of `model(*inputs, **kwargs)`.

    The backward pass starts at `loss_fn(output)`, or else at the output's `loss`, or else at all
    its tensors. `backward=False` runs under `no_grad`. The model and batch are left as they were.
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
        plain, timed = _time_pairs(steps, warmup, repeats)

    no_backward = None if counts.has_backward else _NO_ROOTS if with_gradients else _NO_GRADIENTS
    found = _Findings(counts=counts, timed=timed, no_backward=no_backward)
    added = [
        sum(step.forward.values()) + sum(step.backward.values()) - seconds
        for step, seconds in zip(timed, plain, strict=True)
    ]
    step_time, hook_time = (mean_of(plain), mean_of(added)) if timed else (None, None)
    return ModuleProfile(
        modules=found.tree(modules),
        loss=None if loss_fn is None else found.cost([steps.loss_name], "loss_fn", 0),
        conditions={
            "clock": timer.device,
            "mode": "train" if model.training else "eval",
            "gradients": "on" if with_gradients else "off",
            "threads": str(torch.get_num_threads()),
        },
        step_time=step_time,
        hook_time=hook_time,
        warnings=found.warnings(step_time, hook_time),
    )


def _time_pairs(steps: "Steps", warmup: int, repeats: int) -> tuple[list[float], list["StepTimes"]]:
    """Steps without and with hooks take turns to go first, so that drift favours neither."""
    plain, timed = [], []
    for turn in range(warmup + repeats):
        if not _native.timers_enabled():
            break
        if turn % 2:
            timed.append(steps.by_module())
        plain.append(steps.plain())
        if not turn % 2:
            timed.append(steps.by_module())
    complete = len(plain) == warmup + repeats and _native.timers_enabled()
    return (plain[warmup:], timed[warmup:]) if complete else ([], [])


@dataclass(frozen=True, kw_only=True)
class _Findings:
    counts: "StepCounts"
    timed: list["StepTimes"]
    no_backward: str | None  # the reason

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
        )

    def warnings(self, step: Metric | None, hooks: Metric | None) -> tuple[str, ...]:
        found = []
        if not self.timed:
            found.append(f"Nothing was timed: {_TIMERS_OFF}.")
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
            return _TIMERS_OFF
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
