"""JAX's compile time."""

import sys
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

_COMPILE_EVENTS = "/jax/core/compile/"


class CompileLog:
    def __init__(self) -> None:
        self.spans: list[tuple[float, float]] = []

    def _pieces(self) -> Iterator[tuple[float, float]]:
        """The end and the length of each. Tracing nests, so overlaps count once."""
        covered_until = float("-inf")
        for begin, end in sorted(self.spans):
            yield end, max(0.0, end - max(begin, covered_until))
            covered_until = max(covered_until, end)

    def total_sec(self) -> float | None:
        """None if nothing was compiled."""
        return sum(seconds for _, seconds in self._pieces()) if self.spans else None

    def by_batch(self, ends: Sequence[float], times: Sequence[float]) -> tuple[float, ...] | None:
        """For batches that ended then, on `perf_counter`, and took that long."""
        if not self.spans:
            return None
        found = [0.0] * len(ends)
        for end, seconds in self._pieces():
            middle = end - seconds / 2
            at = bisect_left(ends, middle)
            if at < len(ends) and middle > ends[at] - times[at]:
                found[at] += seconds
        return tuple(found)


_open_logs: list[CompileLog] = []


def _note_event(event: str, duration_sec: float, **_: object) -> None:
    if event.startswith(_COMPILE_EVENTS):
        now = time.perf_counter()
        for log in _open_logs:
            log.spans.append((now - duration_sec, now))


@cache  # JAX has no public way to remove a listener, so one serves the whole process
def _listen(monitoring: Any) -> None:
    monitoring.register_event_duration_secs_listener(_note_event)


@contextmanager
def watch_compilation(log: CompileLog) -> Iterator[CompileLog]:
    if monitoring := sys.modules.get("jax.monitoring"):
        _listen(monitoring)
    _open_logs.append(log)
    try:
        yield log
    finally:
        _open_logs.remove(log)


def time_compilation(
    fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], **jit_options: Any
) -> float:
    import jax

    if hasattr(fn, "lower") and not any(value is not None for value in jit_options.values()):
        # Already jitted, perhaps with static arguments. Its cache would answer in no time.
        jitted: Any = fn
        getattr(fn, "clear_cache", bool)()
    else:
        # JAX caches by function, so a fresh wrapper makes it do the work each time.
        jitted = jax.jit(wraps(fn, updated=())(lambda *a, **k: fn(*a, **k)), **jit_options)
    jax.devices()  # starting the back end is not compiling
    began = time.perf_counter()
    jitted.lower(*args, **kwargs).compile()
    return time.perf_counter() - began
