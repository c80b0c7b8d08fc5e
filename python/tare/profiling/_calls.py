"""Timing and comparing callables that take no arguments."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, overload

from tare import _native
from tare._arrays import pack
from tare._record import Record
from tare._text import Printable
from tare.core._run import Attribution, Comparison, Run, run_from_json, run_to_json
from tare.profiling import _streams, _waiting
from tare.profiling._output_check import check_outputs
from tare.profiling._torch_events import clock_for
from tare.statistics import quantiles

Call = Callable[[], object]
Cache = Literal["cold", "warm"]

_CACHE_MODES = {None: 0, "cold": 1, "warm": 2}
_FIXED_WARMUP = _FIXED_CALLS_PER_ARM = 3
_MOST_FLIPPED_ROUNDS = 16
_RTOL, _ATOL = 1e-4, 1e-5  # about what reordering float32 sums changes


@dataclass(frozen=True, kw_only=True)
class _Measured(Record, Printable):
    run: Run = field(repr=False)

    def to_run(self) -> Run:
        return self.run

    def __str__(self) -> str:
        return str(self.run)


@dataclass(frozen=True, kw_only=True)
class _Compared(_Measured):
    @property
    def attribution(self) -> tuple[Attribution, ...]:
        """With `explain`, the functions that are shown to have changed."""
        return self.run.attribution


@dataclass(frozen=True, kw_only=True)
class CallTiming(_Measured):
    samples_sec: tuple[float, ...] = field(repr=False)
    median_sec: float
    percentiles_sec: dict[float, float]
    warmup: int | None  # None if it was automatic
    mean_sec: float


@dataclass(frozen=True, kw_only=True)
class CallComparison(_Compared):
    """`verdict`, `ratio`, `lower` and `upper` are of the candidate's time over the baseline's."""

    baseline_samples_sec: tuple[float, ...] = field(repr=False)
    candidate_samples_sec: tuple[float, ...] = field(repr=False)
    differences_sec: tuple[float, ...] = field(repr=False)
    baseline_median_sec: float
    candidate_median_sec: float
    median_difference_sec: float
    speedup_ratio: float  # the baseline's median over the candidate's
    p_value: float
    rounds: int
    calls_per_arm: int
    warmup: int | None  # None if it was automatic
    verdict: str  # "worse", "better", "same" or "inconclusive"
    ratio: float
    lower: float | None
    upper: float | None
    mean_ratio: float

    @property
    def summary(self) -> str:
        """The verdict in sentences, to paste into a review."""
        return _native.report_verdict(run_to_json(self.run))


@dataclass(frozen=True, kw_only=True)
class CallRanking(_Compared):
    """Both are by name. Calls that could not be told apart share a rank."""

    ranks: dict[str, int]  # fastest first, from 1
    comparisons: dict[str, Comparison]  # of each candidate with the baseline


def time_calls(
    call: Call,
    *,
    warmup: int | None = None,
    iterations: int | None = 10,
    percentiles: Iterable[float] = (50, 90, 99),
    sync: _waiting.Sync | None = None,
    name: str | None = None,
    max_time: float | None = None,
    precision: float | None = None,
    items: float | None = None,
    device: object = None,
    stream: object = None,
    cache: Cache | None = None,
    launch_gate: bool = False,
) -> CallTiming:
    """Times `iterations` calls, each with its sync, after `warmup` more (default 3).

    With `iterations=None`, a `max_time` or a `precision`, tare decides instead: it warms up,
    batches short calls, and samples until the mean is known. `sync(result)` defaults to awaiting
    the arrays in the result. With a `device`, that device's clock times the queued work.
    """
    wanted = tuple(percentiles)
    if not all(0 <= each <= 100 for each in wanted):
        raise ValueError(f"percentiles must lie between 0 and 100, not {wanted}")
    _require_at_least(1, iterations=iterations)
    if max_time is not None or precision is not None:
        iterations = None
    if iterations is not None and warmup is None:
        warmup = _FIXED_WARMUP

    run = _measure(
        [(name or _name_of(call, "call"), call)],
        sync,
        warmup,
        _clock_options(device, stream, cache, launch_gate),
        samples=iterations,
        calls_per_sample=1 if iterations and cache != "warm" else None,
        max_time=max_time,
        precision=precision,
        items=items,
        # A single call's time is what its caller waited, whatever the reason.
        keep_preemption=iterations is not None or sync is not None,
    )
    time = run.points[0].metrics["time"]
    samples = time.samples or ()
    median, *found = quantiles(samples, [0.5, *(each / 100 for each in wanted)])
    return CallTiming(
        run=run,
        samples_sec=samples,
        median_sec=median,
        percentiles_sec=dict(zip(wanted, found, strict=True)),
        warmup=warmup,
        mean_sec=time.value,
    )


@overload
def compare_calls(baseline: Call, candidate: Call, **options: Any) -> CallComparison: ...
@overload
def compare_calls(baseline: Call, candidate: Mapping[str, Call], **options: Any) -> CallRanking: ...
@overload
def compare_calls(baseline: Mapping[str, Call], **options: Any) -> CallRanking: ...
def compare_calls(  # type: ignore[misc]  # the overloads leave the options to this signature
    baseline: Call | Mapping[str, Call],
    candidate: Call | Mapping[str, Call] | None = None,
    *,
    rounds: int | None = None,
    calls_per_arm: int | None = None,
    warmup: int | None = None,
    sync: _waiting.Sync | None = None,
    names: tuple[str, str] | None = None,
    max_time: float | None = None,
    precision: float | None = None,
    margin: float | None = None,
    confidence: float | None = None,
    seed: int | None = None,
    device: object = None,
    stream: object = None,
    cache: Cache | None = None,
    launch_gate: bool = False,
    check: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
    explain: bool = False,
) -> CallComparison | CallRanking:
    """Runs the calls in randomly ordered rounds until there is a verdict on each candidate.

    Several named candidates, as in `compare_calls(old, {"a": f, "b": g})`, are also ranked. A
    mapping alone has the baseline first.

    With `check`, `rtol` or `atol`, each is first called once, and a result that is not close to the
    baseline's raises ValueError.

    With `explain`, profiled pairs follow, and `attribution` has the functions that differ.

    Giving `rounds` fixes their number; `calls_per_arm` and `warmup` then default to 3. An arm's
    value is the mean of its calls. See docs/measure/method.md.
    """
    calls = _name_calls(baseline, candidate, names)
    is_ranked = isinstance(baseline, Mapping) or isinstance(candidate, Mapping)
    _require_at_least(2, rounds=rounds)
    _require_at_least(1, calls_per_arm=calls_per_arm)
    clock = _clock_options(device, stream, cache, launch_gate)
    if rounds is not None:
        if rounds % 2:
            raise ValueError(f"rounds is {rounds}: it must be even")
        calls_per_arm = calls_per_arm or (None if "device" in clock else _FIXED_CALLS_PER_ARM)
        warmup = _FIXED_WARMUP if warmup is None else warmup
    if check or rtol is not None or atol is not None:
        check_outputs(calls, _RTOL if rtol is None else rtol, _ATOL if atol is None else atol)

    run = _measure(
        calls,
        sync,
        warmup,
        clock,
        samples=rounds,
        calls_per_sample=calls_per_arm,
        max_time=max_time,
        precision=precision,
        margin=margin,
        confidence=confidence,
        seed=seed,
        keep_preemption=sync is not None,
        rank=is_ranked,
        explain=explain,
    )
    if is_ranked:
        return _describe_ranking(run)
    return _describe_comparison(run, warmup, fixed=rounds is not None)


def _name_calls(
    baseline: Call | Mapping[str, Call],
    candidate: Call | Mapping[str, Call] | None,
    names: tuple[str, str] | None,
) -> list[tuple[str, Call]]:
    if isinstance(baseline, Mapping) == (candidate is not None):
        raise TypeError("give a baseline and its candidates, or one mapping of them all")
    if not isinstance(baseline, Mapping) and not isinstance(candidate, Mapping | None):
        own = _name_of(baseline, "baseline"), _name_of(candidate, "candidate")
        names = names or (("baseline", "candidate") if own[0] == own[1] else own)
        return list(zip(names, (baseline, candidate), strict=True))

    if names is not None:
        raise TypeError("a mapping has its own names")
    if isinstance(baseline, Mapping):
        calls = list(baseline.items())
    else:
        others = candidate if isinstance(candidate, Mapping) else {}
        name = _name_of(baseline, "baseline")
        calls = [("baseline" if name in others else name, baseline), *others.items()]
    if len(calls) < 2:
        raise ValueError("there is no candidate to compare with the baseline")
    return calls


def _describe_ranking(run: Run) -> CallRanking:
    comparisons = {each.name: each for each in run.comparisons}
    ranks = {point.name: round(point.metrics["speed_rank"].value) for point in run.points}
    ratios = {name: each.ratio or 1 for name, each in comparisons.items()}
    order = sorted(ranks, key=lambda name: (ranks[name], ratios.get(name, 1)))
    return CallRanking(
        run=run, ranks={name: ranks[name] for name in order}, comparisons=comparisons
    )


def _describe_comparison(run: Run, warmup: int | None, *, fixed: bool) -> CallComparison:
    old, new = (point.metrics["time"].samples or () for point in run.points)
    differences = tuple(after - before for before, after in zip(old, new, strict=True))
    old_median, new_median, median_difference = (
        quantiles(values, [0.5])[0] for values in (old, new, differences)
    )
    finding = run.comparisons[0]
    # A test for a fixed sample is sharper, but is not valid once the data chose when to stop.
    p_value = _fixed_p_value(old, new) if fixed else finding.p_value
    return CallComparison(
        run=run,
        baseline_samples_sec=old,
        candidate_samples_sec=new,
        differences_sec=differences,
        baseline_median_sec=old_median,
        candidate_median_sec=new_median,
        median_difference_sec=median_difference,
        speedup_ratio=old_median / new_median,
        p_value=math.nan if p_value is None else p_value,
        rounds=len(old),
        calls_per_arm=round(run.points[0].metrics["calls_per_sample"].value),
        warmup=warmup,
        verdict=finding.verdict,
        ratio=finding.ratio or math.nan,
        lower=finding.lower,
        upper=finding.upper,
        mean_ratio=finding.mean_ratio or math.nan,
    )


def _fixed_p_value(old: Sequence[float], new: Sequence[float]) -> float:
    few = len(old) <= _MOST_FLIPPED_ROUNDS
    return _native.test("sign_flip" if few else "wilcoxon", pack(new), pack(old))[1]


def _name_of(call: object, fallback: str) -> str:
    name = getattr(getattr(call, "func", call), "__name__", None)
    return name if isinstance(name, str) and name != "<lambda>" else fallback


def _require_at_least(least: int, **counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < least:
            raise ValueError(f"{name} is {count}: it must be at least {least}")


def _is_on_host(clock: dict[str, object], sync: _waiting.Sync | None) -> bool:
    if "device" in clock and sync is not None:
        raise ValueError("a device's clock needs no sync: give one or the other")
    return "device" not in clock


def _clock_options(
    device: object, stream: object, cache: Cache | None, launch_gate: bool
) -> dict[str, object]:
    if cache not in _CACHE_MODES:
        raise ValueError(f"cache is {cache!r}: it must be 'cold' or 'warm'")
    options: dict[str, object] = {"cache": _CACHE_MODES[cache], "launch_gate": launch_gate}
    if device is None and stream is not None:
        raise ValueError("a stream needs its device too, such as device='cuda'")
    name = "cpu" if device is None else _streams.device_name(device, stream)
    if name == "auto":  # settled here, since on the host results must be awaited
        name = _native.best_device(_streams.handle_of(stream))
    if name == "cpu":
        return options
    if _streams.is_left_to_torch(device, stream):
        _streams.warn_of_other_devices(name, depth=2)
    handle = _streams.current_stream(name) if stream is None else _streams.handle_of(stream)
    return options | {"device": clock_for(name), "stream": handle}


def _measure(
    calls: Sequence[tuple[str, Call]],
    sync: _waiting.Sync | None,
    warmup: int | None,
    clock: dict[str, object],
    **options: object,
) -> Run:
    _require_at_least(0, warmup=warmup)
    on_host = _is_on_host(clock, sync)
    waits_itself = on_host and sync is None
    given = {key: value for key, value in options.items() if value is not None}
    if warmup is not None:
        given["warmup"] = warmup or -1
    if waits_itself:
        _waiting.wait_for_everything()  # earlier work is not these calls'
    if waits_itself and "jax" in sys.modules:
        # JAX lists only living arrays, so the last results are held for the check below.
        given["latest"] = [None] * len(calls)

    waiter = _waiting.waiter(sync) if on_host else (None, None)
    run = run_from_json(_native.measure_calls(tuple(calls), waiter, **clock, **given))
    if not waits_itself:
        return run
    quickest = min(point.metrics["time"].value for point in run.points)
    missed = _waiting.missed_work_warning(_waiting.wait_for_everything(), quickest)
    points = tuple(replace(point, warnings=(*point.warnings, *missed)) for point in run.points)
    return replace(run, points=points)
