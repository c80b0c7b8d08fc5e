"""JAX's compile time."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

_COMPILE_EVENTS = "/jax/core/compile/"


class CompileLog:
    def __init__(self) -> None:
        self.spans: list[tuple[float, float]] = []

    def total_sec(self) -> float | None:
        """None if nothing was compiled. Tracing nests, so overlaps count once."""
        total, covered_until = 0.0, float("-inf")
        for begin, end in sorted(self.spans):
            total += max(0.0, end - max(begin, covered_until))
            covered_until = max(covered_until, end)
        return total if self.spans else None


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
def watch_compilation() -> Iterator[CompileLog]:
    log = CompileLog()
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
