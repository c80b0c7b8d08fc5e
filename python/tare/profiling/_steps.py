"""Timing loops that tare does not own. See docs/measure/training.md."""

import sys
import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from tare import _native
from tare.core._timing_sample import TimingSample
from tare.profiling import _jax, _waiting
from tare.profiling._streams import torch_devices_in_use

_Batch = TypeVar("_Batch")

_FEED_PERIOD_SEC = 0.1
_HOSTS_TIMES = (
    "These are the host's times, and the GPU's work shows only where the host waits for it. "
    "sync=True waits after every step."
)


class _StepLog:
    def __init__(self, sync: bool, report: bool) -> None:
        self._sync, self._report = sync, report
        self._ends, self._times, self._fetches, self._elements = (array("d") for _ in range(4))
        self._fed, self._fed_at = 0, 0.0
        self.compilation = _jax.CompileLog()

    def add(self, began: float, fetch_sec: float, elements: float) -> float:
        """Ends a step, and returns when."""
        if self._sync:
            _waiting.wait_for_everything()
        now = time.perf_counter()
        self._ends.append(now)
        self._times.append(now - began)
        self._fetches.append(fetch_sec)
        self._elements.append(elements)
        if now - self._fed_at >= _FEED_PERIOD_SEC:
            self._feed()
            self._fed_at = now
        return now

    def _feed(self) -> None:
        times = self._times[self._fed :]
        if seconds := sum(times):
            _native.feed("step_time", seconds / len(times))
            _native.feed("throughput", sum(self._elements[self._fed :]) / seconds)
            _native.feed("data_wait_percent", 100 * sum(self._fetches[self._fed :]) / seconds)
        self._fed = len(self._times)

    def end_pass(self) -> None:
        self._feed()
        if self._report and self._times:
            print(_summarize(self.result()), file=sys.stderr)

    def result(self) -> TimingSample:
        return TimingSample(
            wall_clock_sec=sum(self._times),
            per_batch_times=tuple(self._times),
            first_batch_time=self._times[0] if self._times else 0.0,
            num_batches=len(self._times),
            num_elements=round(sum(self._elements)),
            compilation_time_sec=self.compilation.total_sec(),
            per_batch_compile_times=self.compilation.by_batch(self._ends, self._times),
            per_batch_fetch_times=tuple(self._fetches),
            per_batch_elements=tuple(self._elements),
            warnings=(_HOSTS_TIMES,) if torch_devices_in_use() and not self._sync else (),
        )


def _summarize(result: TimingSample) -> str:
    steady = result.steady_state
    assert steady is not None
    step = _native.format_quantity(steady.batch_time_sec.estimate, "s")
    line = f"{result.num_batches} steps of {step}, {steady.fetch_share or 0:.0%} waiting for data."
    return "\n".join(f"tare: {each}" for each in (line, *result.to_run().points[0].warnings))


class Steps(Generic[_Batch]):
    """What `steps` gives. Its other attributes are the loader's."""

    def __init__(
        self, loader: Iterable[_Batch], count_fn: Callable[[_Batch], float] | None, log: _StepLog
    ) -> None:
        self._loader, self._count_fn, self._log = loader, count_fn, log

    @property
    def result(self) -> TimingSample:
        """Of all steps so far, over all epochs. A step that `break` leaves is not among them."""
        return self._log.result()

    def __iter__(self) -> Iterator[_Batch]:
        began = time.perf_counter()
        try:
            with _jax.watch_compilation(self._log.compilation):
                for batch in self._loader:
                    fetch_sec = time.perf_counter() - began
                    elements = self._count_fn(batch) if self._count_fn else 1
                    yield batch
                    began = self._log.add(began, fetch_sec, elements)
        finally:
            self._log.end_pass()

    def __len__(self) -> int:
        return len(self._loader)  # type: ignore[arg-type]  # a TypeError is the right answer too

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_loader"), name)


def steps(
    loader: Iterable[_Batch],
    count_fn: Callable[[_Batch], float] | None = None,
    *,
    sync: bool = False,
    report: bool = True,
) -> Steps[_Batch]:
    """`for batch in tare.steps(loader):` times each step and its wait for data.

    It feeds any `tare watch`, and with `report` prints a summary to standard error after each pass.
    `count_fn(batch)` gives a batch's elements. `sync` waits for the devices after each step.
    """
    return Steps(loader, count_fn, _StepLog(sync, report))


class TrainerCallback:
    """The same as `steps`, for the `callbacks` of a transformers Trainer. Put it last.

    A step's wait for data runs from the Trainer's previous event to the step's beginning.
    """

    def __init__(self, *, sync: bool = False, report: bool = True) -> None:
        self._log = _StepLog(sync, report)
        self._began = self._latest = time.perf_counter()
        self._fetch_sec = 0.0

    @property
    def result(self) -> TimingSample:
        """Of all steps so far. The elements are this process's samples, as if batches were full."""
        return self._log.result()

    def on_epoch_begin(self, *_: Any, **__: Any) -> None:
        self._began = self._latest = time.perf_counter()

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self._fetch_sec = time.perf_counter() - self._latest

    def on_step_end(self, args: Any, *_: Any, **__: Any) -> None:
        samples = args.train_batch_size * args.gradient_accumulation_steps
        self._began = self._latest = self._log.add(self._began, self._fetch_sec, samples)

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self._log.end_pass()

    def _on_other_event(self, *_: Any, **__: Any) -> None:
        self._latest = time.perf_counter()

    def __getattr__(self, name: str) -> Callable[..., None]:
        """In place of transformers' base class, which takes seconds to import."""
        if not name.startswith("on_"):
            raise AttributeError(name)
        return self._on_other_event
