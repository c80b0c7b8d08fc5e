import math
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

from tare import _native
from tare._arrays import Floats
from tare.core._timing_sample import TimingSample
from tare.profiling import _jax, _waiting


class TimingCollector:
    """Times a loop over batches. See docs/measure/pipelines.md.

    `sync_fn(result)` must block until a batch's work is done. By default every JAX, PyTorch and
    CuPy array in the result is awaited. With `sync_each_batch=False`, only the last result is, so
    that the device can overlap with loading as it does in real training.
    """

    def __init__(
        self,
        sync_fn: _waiting.Sync | None = None,
        warmup_iterations: int = 0,
        *,
        sync_each_batch: bool = True,
    ) -> None:
        if warmup_iterations < 0:
            raise ValueError(f"warmup_iterations is {warmup_iterations}: it must not be negative")
        self._sync_fn = sync_fn
        self._warmup_iterations = warmup_iterations
        self._sync_each_batch = sync_each_batch

    def measure_iteration(
        self,
        iterator: Iterable[Any],
        num_batches: int | None = None,
        process_fn: Callable[[Any], object] | None = None,
        count_fn: Callable[[Any], float] | None = None,
        *,
        wait_fn: Callable[[Any], object] | None = None,
    ) -> TimingSample:
        """Runs at most `num_batches`, warm-up included, and fetches no more than that.

        `count_fn(batch)` gives the elements in a batch; by default each counts as one.
        `wait_fn(result)` exchanges it with the other ranks of a job, and is timed apart.
        """
        if num_batches is not None and num_batches < 0:
            raise ValueError(f"num_batches is {num_batches}: it must not be negative")
        batches = iter(() if num_batches == 0 else iterator)
        each = _waiting.waiter(self._sync_fn) if self._sync_each_batch else (None, None)
        missed_sec = ended = 0.0

        def drain(last_result: object) -> None:
            nonlocal missed_sec, ended
            ended = time.perf_counter()
            if not self._sync_each_batch and last_result is not None:
                (self._sync_fn or _waiting.wait)(last_result)
            if self._sync_fn is None:
                missed_sec = _waiting.wait_for_everything()

        if self._sync_fn is None:
            _waiting.wait_for_everything()  # earlier work is not this pipeline's
        with _jax.watch_compilation(_jax.CompileLog()) as compilation:
            spans, first, elements, warmup, times, fetches, counts, waits = _native.time_pipeline(
                batches,
                process_fn,
                count_fn,
                each,
                drain,
                wait_fn,
                num_batches or 0,
                self._warmup_iterations,
            )
        wall, drained, counting = spans
        # Counting comes after each batch, and is taken to cost the same each time.
        gap = counting / max(1, warmup + len(times))
        earlier = (-each - gap for each in times[:0:-1] if compilation.spans)
        ends = list(accumulate(earlier, initial=ended - gap))[::-1] if times else []
        checked = bool(times) and self._sync_each_batch and process_fn is not None
        return TimingSample(
            wall_clock_sec=wall,
            per_batch_times=times,
            first_batch_time=0.0 if math.isnan(first) else first,
            num_batches=warmup + len(times),
            num_elements=round(elements),
            warmup_batches_excluded=warmup,
            compilation_time_sec=compilation.total_sec(),
            per_batch_fetch_times=None if fetches is None else Floats(fetches),
            per_batch_elements=None if counts is None else Floats(counts),
            per_batch_wait_times=None if waits is None else Floats(waits),
            per_batch_compile_times=compilation.by_batch(ends, times),
            drain_sec=drained,
            counting_sec=counting,
            warnings=_waiting.missed_work_warning(missed_sec, times[-1]) if checked else (),
        )

    def measure_compilation_time(
        self,
        fn: Callable[..., Any],
        *args: Any,
        static_argnums: int | Sequence[int] | None = None,
        static_argnames: str | Sequence[str] | None = None,
        **kwargs: Any,
    ) -> float:
        """The seconds that JAX takes to trace, lower and compile `fn`, without running it.

        A function that is jitted already loses its compiled versions.
        """
        return _jax.time_compilation(
            fn, args, kwargs, static_argnums=static_argnums, static_argnames=static_argnames
        )
