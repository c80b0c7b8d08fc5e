"""The batch size with the best throughput that fits in memory. See docs/observe/memory.md."""

import gc
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tare import _native
from tare._record import Record
from tare._text import Printable
from tare.core._run import Run, run_from_json
from tare.profiling import _waiting
from tare.profiling._calls import _name_of, _require_at_least
from tare.profiling._gauges import find_gauges, missed_device_warnings
from tare.profiling._memory_warnings import add_warnings

_OUT_OF_MEMORY = -1001  # TARE_OUT_OF_MEMORY
# As CUDA, PyTorch's CPU allocator, XLA, cuBLAS, cuDNN, C++ and the C library put it.
_OUT_OF_MEMORY_PHRASES = (
    "out of memory",
    "can't allocate memory",
    "resource_exhausted",
    "_status_alloc_failed",
    "bad_alloc",
    "cannot allocate memory",
)


@dataclass(frozen=True, kw_only=True)
class BatchTrial(Record):
    """What was not measured is NaN."""

    batch_size: int
    outcome: str  # "measured", "over_budget", "out_of_memory" or "not_run"
    time_sec: float
    throughput: float  # items per second, with its 95% interval
    throughput_lower: float
    throughput_upper: float
    pool: str  # the one that it fills most, which the bytes are of
    peak_bytes: float
    predicted_bytes: float
    budget_bytes: float


@dataclass(frozen=True, kw_only=True)
class BatchSearch(Record, Printable):
    batch_size: int | None  # None if no size fits
    limit: str  # what ended the search: "plateau", "memory", "max_size" or "time"
    trials: tuple[BatchTrial, ...] = field(repr=False)
    warnings: tuple[str, ...]
    run: Run = field(repr=False)
    text: str = field(repr=False)

    @property
    def best(self) -> BatchTrial | None:
        return next((each for each in self.trials if each.batch_size == self.batch_size), None)

    def to_run(self) -> Run:
        return self.run

    def __str__(self) -> str:
        return self.text


class _Workload:
    """The callbacks of one search."""

    def __init__(
        self, step: Callable[[Any], object], make_batch: Callable[[int], Any], sync: _waiting.Sync
    ) -> None:
        self._step, self._make_batch, self._sync = step, make_batch, sync
        self._batch: Any = None
        self._ran_out = False

    def prepare(self, size: int) -> int | None:
        try:
            self._batch = self._make_batch(size)
            _waiting.wait(self._batch)
        except Exception as error:
            return self._survive(error)
        return None

    def call(self, size: int) -> int | None:
        try:
            self._sync(self._step(self._batch))
        except Exception as error:
            return self._survive(error)
        return None

    def release(self) -> None:
        self._batch = None
        _waiting.wait_for_everything()
        gc.collect()
        cuda = sys.modules.get("torch.cuda")
        if self._ran_out and cuda and cuda.is_initialized():
            cuda.empty_cache()  # blocks that were cut for the failed size
        self._ran_out = False

    def _survive(self, error: Exception) -> int:
        if not _is_out_of_memory(error):
            raise error
        self._ran_out = True
        return _OUT_OF_MEMORY


def _is_out_of_memory(error: Exception) -> bool:
    return (
        isinstance(error, MemoryError)
        or type(error).__name__ in ("OutOfMemoryError", "ResourceExhaustedError")
        or any(phrase in str(error).lower() for phrase in _OUT_OF_MEMORY_PHRASES)
    )


def find_batch_size(
    step: Callable[[Any], object],
    make_batch: Callable[[int], Any] | None = None,
    *,
    budget_bytes: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    multiple_of: int | None = None,
    max_time: float | None = None,
    margin: float | None = None,
    sync: _waiting.Sync | None = None,
    name: str | None = None,
) -> BatchSearch:
    """Times `step(make_batch(size))`, or `step(size)`, at rising sizes. Making a batch is untimed.

    The answer is the smallest size whose throughput is within `margin` (3%) of the best, or within
    noise. `budget_bytes` bounds what is added to the host's memory and to each device's.
    """
    _require_at_least(1, min_size=min_size, max_size=max_size, multiple_of=multiple_of)
    if budget_bytes is not None and budget_bytes <= 0:
        raise ValueError(f"budget_bytes is {budget_bytes}: it must be positive")
    workload = _Workload(step, make_batch or int, sync or _waiting.wait)
    gauges = find_gauges()
    trials, best, limit, warnings, run, text = _native.find_batch_size(
        name or _name_of(step, "step"),
        workload.call,
        workload.prepare,
        workload.release,
        gauges,
        (min_size or 0, max_size or 0, multiple_of or 0),
        budget_bytes or 0,
        max_time or 0,
        margin or 0,
    )
    search = BatchSearch(
        batch_size=best or None,
        limit=limit,
        trials=tuple(BatchTrial(**trial) for trial in trials),
        warnings=tuple(warnings),
        run=run_from_json(run),
        text=text.rstrip("\n"),
    )
    return add_warnings(search, missed_device_warnings(gauges))
