import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tare import _native
from tare._arrays import pack
from tare._record import Record, optional
from tare._text import Printable
from tare.core._point import Metric
from tare.core._run import MetricDef, MetricDirection, Run, run_from_json
from tare.statistics import Interval

_COMPILATION = MetricDef(
    name="compilation_time",
    unit="s",
    direction=MetricDirection.INFO,
    description="Tracing, lowering and compiling",
)


@dataclass(frozen=True, kw_only=True)
class SteadyState(Record):
    """A pipeline once it has settled. See docs/measure/pipelines.md."""

    num_batches: int
    warmup_batches: int  # those asked for and those detected
    prefetched_batches: int  # of these, how many were quick only because a queue was full
    period: int  # batches in one cycle of workers that deliver together; otherwise 1
    settled: bool  # False if the times were still changing at the end
    batch_time_sec: Interval
    throughput: Interval  # elements per second
    p50_sec: float
    p90_sec: float
    p99_sec: float
    max_sec: float
    stalls: int
    stall_sec: float  # the time that they added
    fetch_share: float | None  # None without a process step, like the next
    bottleneck: str | None  # "loader", "model" or "compiler"
    backlog_sec: float  # each batch's share of work that was still queued at the end


@dataclass(frozen=True, kw_only=True)
class TimingSample(Record, Printable):
    """One pass over a pipeline. The totals include the warm-up, and the per-batch fields do not."""

    wall_clock_sec: float
    per_batch_times: tuple[float, ...] = field(repr=False)  # all of a batch's steps together
    first_batch_time: float
    num_batches: int
    num_elements: int
    warmup_batches_excluded: int = 0
    compilation_time_sec: float | None = optional(None)
    per_batch_fetch_times: Sequence[float] | None = field(
        default=None, repr=False, metadata={"absent": None}
    )
    per_batch_elements: Sequence[float] | None = field(
        default=None, repr=False, metadata={"absent": None}
    )
    per_batch_wait_times: Sequence[float] | None = field(
        default=None, repr=False, metadata={"absent": None}
    )
    per_batch_compile_times: Sequence[float] | None = field(
        default=None, repr=False, metadata={"absent": None}
    )
    drain_sec: float | None = optional(None)  # the wait for queued work after the last batch
    counting_sec: float | None = optional(None)
    warnings: tuple[str, ...] = optional(())

    @cached_property
    def per_batch_process_times(self) -> tuple[float, ...] | None:
        """Processing and its sync. None without a `process_fn`, like the fetch times."""
        if self.per_batch_fetch_times is None:
            return None
        waits = self.per_batch_wait_times or [0.0] * len(self.per_batch_times)
        parts = zip(self.per_batch_times, self.per_batch_fetch_times, waits, strict=True)
        return tuple(whole - fetch - wait for whole, fetch, wait in parts)

    @cached_property
    def steady_state(self) -> SteadyState | None:
        """None if no batch was timed."""
        found = _native.find_steady_state(self._batches())
        if found["num_batches"] == 0:
            return None
        for key in ("batch_time_sec", "throughput"):
            found[key] = Interval(*found[key])
        if math.isnan(found["fetch_share"]):
            found["fetch_share"] = None
        return SteadyState(**found)

    def to_run(self, name: str = "pipeline") -> Run:
        """A Run of one Point, whose `time` is that of a steady batch."""
        run = run_from_json(_native.batches_to_run(self._batches(), name))
        point, defs = run.points[0], run.metric_defs
        if self.compilation_time_sec is not None:
            compiled = {_COMPILATION.name: Metric(value=self.compilation_time_sec)}
            point = replace(point, metrics=point.metrics | compiled)
            defs = defs | {_COMPILATION.name: _COMPILATION}
        point = replace(point, warnings=(*self.warnings, *point.warnings))
        return replace(run, points=(point,), metric_defs=defs)

    def __str__(self) -> str:
        steady = self.steady_state
        if steady and steady.bottleneck == "compiler":
            return f"{self.to_run()}\n\nbottleneck: the compiler; it recompiles as it goes."
        if steady is None or steady.fetch_share is None:
            return str(self.to_run())
        share = f"{steady.fetch_share:.0%} of a steady batch is spent waiting for data"
        return f"{self.to_run()}\n\nbottleneck: the {steady.bottleneck}; {share}."

    def _batches(self) -> "_native._Batches":
        def column(values: Sequence[float] | None) -> bytes | None:
            return None if values is None else pack(values)

        return (
            (self.wall_clock_sec, self.drain_sec or 0.0, self.counting_sec or 0.0),
            self.first_batch_time if self.num_batches > 0 else math.nan,
            self.num_elements,
            max(0, self.num_batches - len(self.per_batch_times)),
            pack(self.per_batch_times),
            column(self.per_batch_fetch_times),
            column(self.per_batch_elements),
            column(self.per_batch_wait_times),
            column(self.per_batch_compile_times),
        )
