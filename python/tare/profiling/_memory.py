"""Where a function's memory goes, and whether it leaks. See docs/observe/memory.md."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import ContextDecorator
from typing import Any

from tare import _native
from tare._arrays import unpack
from tare.core._resource_summary import MB
from tare.core._run import run_from_json
from tare.profiling import _waiting
from tare.profiling._calls import _name_of, _require_at_least
from tare.profiling._gauges import find_gauges, missed_device_warnings
from tare.profiling._leaks import LeakTracer
from tare.profiling._memory_analysis import MemoryAnalysis, PoolMemory, StageMemory, Suggestion
from tare.profiling._memory_warnings import add_warnings

_LOGGED_ERRORS = (OSError, RuntimeError, TypeError, ValueError)


class memory_stage(ContextDecorator):
    """Names a part of the function being analysed, as a `with` block or a decorator.

    It does nothing outside an analysis, or on another thread.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> None:
        _native.mark_memory_stage(str(self.name))

    def __exit__(self, *exception: object) -> None:
        _native.mark_memory_stage(None)


class _Pipeline:
    """The callbacks of one analysis."""

    def __init__(self, function: Callable[[Any], object], data: Any, sync: _waiting.Sync) -> None:
        self._function, self._data, self._sync = function, data, sync
        self.tracer: LeakTracer | None = None
        self.completed = 0
        self.error: Exception | None = None

    def _call(self) -> None:
        self._sync(self._function(self._data))

    def call(self) -> int | None:
        try:
            if self.tracer:
                self.tracer.call(self._call)
            else:
                self._call()
        except Exception as error:
            self.error = error
            return 1
        self.completed += 1
        return None

    def wait(self) -> None:
        _waiting.wait_for_everything()

    def collect(self) -> None:
        gc.collect()

    def trace_leak(self) -> None:
        self.tracer = LeakTracer([self._function, self._data])

    def explain_leak(self, pool: str, growth_bytes: float) -> bytes:
        assert self.tracer
        return self.tracer.explain(pool, growth_bytes).encode(errors="replace")


class MemoryOptimizer:
    last_error: Exception | None = None  # what the pipeline raised in the latest analysis

    def analyze_pipeline_memory(
        self,
        pipeline_fn: Callable[[Any], object],
        sample_data: Any,
        *,
        calls: int | None = None,
        max_time: float | None = None,
        sync: _waiting.Sync | None = None,
        name: str | None = None,
        raise_errors: bool = False,
    ) -> MemoryAnalysis | None:
        """Calls `pipeline_fn(sample_data)` up to 40 times, or once if the data is an iterator.

        Pass `calls=1` for a pipeline whose effects must not be repeated. If the first call raises
        an OSError, RuntimeError, TypeError or ValueError, that is logged and the result is None.
        """
        _require_at_least(1, calls=calls)
        if calls is None and isinstance(sample_data, Iterator):
            calls = 1
        pipeline = _Pipeline(pipeline_fn, sample_data, sync or _waiting.wait)
        name = name or _name_of(pipeline_fn, "pipeline")
        try:
            return _analyze(pipeline, name, calls, max_time)
        except RuntimeError:
            if pipeline.error is None or pipeline.completed:
                raise
        finally:
            self.last_error = pipeline.error
            if pipeline.tracer:
                pipeline.tracer.close()

        if raise_errors or not isinstance(pipeline.error, _LOGGED_ERRORS):
            raise pipeline.error
        logging.getLogger("tare").warning("%s could not be analysed: %r", name, pipeline.error)
        return None


def _analyze(
    pipeline: _Pipeline, name: str, calls: int | None, max_time: float | None
) -> MemoryAnalysis:
    gauges = find_gauges()
    found, suggestions, warnings, run, text = _native.analyze_memory(
        name,
        pipeline.call,
        pipeline.wait,
        pipeline.collect,
        (pipeline.trace_leak, pipeline.explain_leak),
        gauges,
        calls or 0,
        max_time or 0,
    )
    pools = {pool["name"]: _read_pool(pool) for pool in found}
    host = pools["host"]
    analysis = MemoryAnalysis(
        baseline_memory_mb=host.baseline_bytes / MB,
        peak_memory_mb=(host.baseline_bytes + host.peak_bytes) / MB,
        peak_usage_mb=host.peak_bytes / MB,
        retained_memory_mb=host.retained_bytes / MB,
        memory_efficiency=1 - host.retained_bytes / host.peak_bytes if host.peak_bytes else 1.0,
        suggestions=tuple(Suggestion(*each) for each in suggestions),
        calls=len(host.kept_bytes),
        growth_per_call_mb=host.growth_bytes / MB,
        pools=pools,
        warnings=tuple(warnings),
        run=run_from_json(run),
        text=text.rstrip("\n"),
    )
    failure = [f"It raised {pipeline.error!r}."] if pipeline.error else []
    if analysis.leaks and not pipeline.tracer and not failure:
        failure = ["The leak's line was not looked for. That takes 7 calls, and room for 3 more."]
    return add_warnings(analysis, (*failure, *missed_device_warnings(gauges)))


def _read_pool(fields: dict[str, Any]) -> PoolMemory:
    stages = {stage["name"]: StageMemory(**stage) for stage in fields["stages"]}
    fields.update(stages=stages, kept_bytes=unpack(fields["kept_bytes"]))
    return PoolMemory(**fields)
