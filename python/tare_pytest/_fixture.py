"""The interface of pytest-benchmark's `benchmark` fixture, over a tare Bench."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import pytest
from tare import Bench

_CALLS_FOR_STATS = 5


class Stats(dict[str, Any]):
    """Tests write `stats["mean"]`, `stats.mean` and `stats.stats.mean`."""

    def __getattr__(self, name: str) -> Any:
        if name != "stats" and name not in self:
            raise AttributeError(name)
        return self.get(name, self)


class BenchmarkFixture:
    enabled, disabled = True, False

    def __init__(self, bench: Bench, item: pytest.Item) -> None:
        marker, callspec = item.get_closest_marker("benchmark"), getattr(item, "callspec", None)
        settings = marker.kwargs if marker else {}
        self.name, self.fullname, self.group = item.name, item.nodeid, settings.get("group")
        self.param: str | None = getattr(callspec, "id", None)
        self.params: dict[str, Any] | None = getattr(callspec, "params", None)
        self.extra_info: dict[str, Any] = {}
        self._bench = bench
        self._disable_gc = settings.get("disable_gc", item.config.getoption("benchmark_disable_gc"))
        self._call_once: Callable[[], tuple[float, Any]] | None = None

    @property
    def was_used(self) -> bool:
        return self._call_once is not None

    def __call__(self, function_to_benchmark: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return self.pedantic(function_to_benchmark, args, kwargs)

    def pedantic(
        self,
        target: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        setup: Callable[[], Any] | None = None,
        teardown: Callable[..., object] | None = None,
        rounds: int = 1,
        warmup_rounds: int = 0,
        iterations: int = 1,
    ) -> Any:
        """The counts are tare's to choose."""
        positional, named = args, kwargs or {}

        def prepare() -> None:
            nonlocal positional, named
            if setup and (made := setup()):
                if args or kwargs:
                    raise TypeError("setup returns the arguments, so do not give args or kwargs")
                positional, named = made

        def call() -> Any:
            return target(*positional, **named)

        finish = (lambda: teardown(*positional, **named)) if teardown else None
        if setup:
            return self._run(call, prepare, finish)
        return self._run(partial(target, *args, **named) if args or named else target, None, finish)

    def _run(
        self,
        call: Callable[[], Any],
        setup: Callable[[], None] | None,
        teardown: Callable[[], object] | None,
    ) -> Any:
        def call_once() -> tuple[float, Any]:
            if setup:
                setup()
            began = time.perf_counter()
            result = call()
            seconds = time.perf_counter() - began
            if teardown:
                teardown()
            return seconds, result

        if self.was_used:
            raise RuntimeError("the benchmark fixture can be used only once in a test")
        self._call_once = call_once
        collects = gc.isenabled()
        if self._disable_gc:
            gc.disable()
        try:
            self._bench.run(call, setup=setup, teardown=teardown)
        finally:
            if collects:
                gc.enable()
        return call_once()[1]

    @cached_property
    def stats(self) -> Stats:
        """Of a few more calls, for tests that go on to use their own time."""
        if not self._call_once:
            raise AttributeError("there are no stats until the benchmark has run")
        times = [self._call_once()[0] for _ in range(_CALLS_FOR_STATS)]
        mean = statistics.fmean(times)
        return Stats(
            data=times,
            rounds=len(times),
            iterations=1,
            total=sum(times),
            min=min(times),
            max=max(times),
            mean=mean,
            median=statistics.median(times),
            stddev=statistics.stdev(times),
            ops=1 / mean,
        )
