from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NoReturn

from tare import _native
from tare.core._run import DIRECTIONS
from tare.profiling import _waiting
from tare.profiling._calls import Cache, Call, _clock_options, _is_on_host


class Skipped(BaseException):
    """Not an Exception, so that a benchmark's own handlers let it through."""


class Failed(Exception):
    """Its text is the whole reason, so no traceback is added."""


class Bench:
    """What a benchmark gets if its first parameter is named `bench`. It calls one `run` method."""

    def __init__(self, handle: "_native._Bench") -> None:
        self._handle = handle

    def run(
        self,
        call: Call,
        *,
        items: float = 0,
        bytes: float = 0,
        setup: Call | None = None,
        teardown: Call | None = None,
        sync: _waiting.Sync | None = None,
        device: object = None,
        stream: object = None,
        cache: Cache | None = None,
        launch_gate: bool = False,
    ) -> None:
        """Times `call`, which handles so many `items` and `bytes`.

        `setup` and `teardown` run around each call, untimed. The rest is as for `time_calls`.
        """
        clock: dict[str, Any] = _clock_options(device, stream, cache, launch_gate)
        on_host = _is_on_host(clock, sync)
        _waiting.wait_for_everything()  # the fixture's work is not the call's
        waiter = _waiting.waiter(sync) if on_host else (None, None)
        _native.bench_set_amounts(self._handle, items, bytes)
        _native.bench_run(self._handle, (call, setup, teardown), waiter, sync is not None, **clock)

    def run_pipeline(
        self,
        batches: Iterable[Any] | Callable[[], Iterable[Any]],
        process_fn: Callable[[Any], object] | None = None,
        count_fn: Callable[[Any], float] | None = None,
        num_batches: int | None = None,
    ) -> None:
        """Times whole passes over a loader, or over what a function gives, as TimingCollector does.

        The items are the batches, or else what `count_fn` counts in them.
        """
        if isinstance(batches, Iterator):
            raise TypeError("an iterator can be read only once: give the function that makes it")
        totals = dict.fromkeys(("passes", "items", "batches", "fetch"), 0.0)

        def one_pass() -> None:
            source = batches if isinstance(batches, Iterable) else batches()
            found = _native.time_pipeline(
                iter(source), process_fn, count_fn, waiter, None, None, num_batches or 0, 0
            )
            _, _, items, _, times, fetches, _, _ = found
            totals["passes"] += 1
            totals["items"] += items
            totals["batches"] += len(times)
            totals["fetch"] += sum(memoryview(fetches or b"").cast("d"))

        waiter = _waiting.waiter(None)
        self.run(one_pass)
        if passes := totals["passes"]:
            _native.bench_set_amounts(self._handle, totals["items"] / passes, 0)
            self.metric("batches", totals["batches"] / passes)
            if process_fn is not None:
                self.metric("fetch_time", totals["fetch"] / passes, unit="s")

    def metric(
        self,
        name: str,
        value: float,
        *,
        unit: str = "",
        direction: Literal["lower", "higher", "info"] | None = None,
    ) -> None:
        """A figure of your own. With a direction, two versions are compared on it too."""
        if direction not in (None, *DIRECTIONS):
            raise ValueError(f"direction is {direction!r}: it must be 'lower' or 'higher'")
        _native.bench_set_metric(
            self._handle, name, value, unit, DIRECTIONS.index(direction or "info")
        )

    def skip(self, reason: str) -> NoReturn:
        raise Skipped(reason)
