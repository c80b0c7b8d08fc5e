import math
import os
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import cache

from tare import _native
from tare._files import StrPath
from tare.core._run import Run, run_from_json
from tare.profiling import time_calls
from tare.profiling._calls import _require_at_least
from tare.quantization._results import Duration, Estimate, SchemeComparison, read_comparison
from tare.quantization._scheme import QScheme

Seconds = float | timedelta
_SHAPE = (4096, 4096)


@cache
def _estimator(batch: int, threads: int, schemes: tuple[str, ...]) -> "_native._Estimator":
    return _native.new_estimator(_options(batch, threads, schemes=schemes))


class SpeedAnalyzer:
    """Holds no state, so its methods can be called on the class too.

    A shape is (outputs, inputs). `cache` is "cold" or "hot", and `max_time` is for each shape.
    """

    @staticmethod
    def benchmark_operation(
        operation: Callable[[], object], iterations: int, *, warmup: int = 3
    ) -> Duration:
        """The total time of `iterations` calls, after `warmup` untimed ones."""
        timing = time_calls(operation, iterations=iterations, warmup=warmup)
        duration = Duration(math.fsum(timing.samples_sec))
        duration.timing = timing
        return duration

    @staticmethod
    def calculate_throughput(duration: Seconds, operations: float) -> float:
        """Operations per second. A duration of zero is a ValueError."""
        return _native.calculate_throughput(_seconds(duration), operations)

    @staticmethod
    def generate_speed_report(baseline: Seconds, quantized: Seconds, operations: float) -> str:
        return _native.speed_report(_seconds(baseline), _seconds(quantized), operations)

    @staticmethod
    def estimate_speed_improvement(
        scheme: QScheme | str, shape: tuple[int, int] = _SHAPE, batch: int = 1, threads: int = 1
    ) -> Estimate:
        """For a cold cache. The first call for a batch and thread count calibrates briefly."""
        _require_at_least(1, rows=shape[0], columns=shape[1])
        own = () if scheme in ("fp32", *QScheme) else (scheme,)
        speedup, time_sec = _native.estimate_speedup(_estimator(batch, threads, own), scheme, shape)
        estimate = Estimate(speedup)
        estimate.time_sec = time_sec
        return estimate

    @staticmethod
    def compare_schemes(
        operations: float | None = None,
        baseline: Seconds | None = None,
        *,
        shape: tuple[int, int] = _SHAPE,
        batch: int = 1,
        threads: int = 1,
        cache: str = "cold",
        max_time: float | None = None,
        kernels: str | None = None,
        group_size: int | None = None,
    ) -> SchemeComparison:
        """Measures the ten of `QScheme`, and projects `operations` that take `baseline` in fp32."""
        _require_at_least(1, rows=shape[0], columns=shape[1])
        if baseline is not None:
            SpeedAnalyzer.calculate_throughput(baseline, operations or 0)
        options = _options(batch, threads, kernels, group_size, cache, max_time)
        run = _native.compare_schemes(shape, operations or 0, _seconds(baseline or 0), options)
        return read_comparison(run_from_json(run))

    @staticmethod
    def analyze_model(
        path: StrPath,
        *,
        schemes: Iterable[str] = (),
        max_error: float | None = None,
        per_layer: bool = False,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        transposed: Iterable[str] = (),
        batch: int = 1,
        threads: int = 1,
        cache: str = "cold",
        max_time: float | None = None,
        kernels: str | None = None,
        group_size: int | None = None,
    ) -> Run:
        """What `tare quant MODEL` does."""
        options = _options(batch, threads, kernels, group_size, cache, max_time, schemes)
        lists = (
            [each] if isinstance(each, str) else each for each in (include, exclude, transposed)
        )
        patterns = tuple(pattern for each in lists for pattern in (*each, None))
        return run_from_json(
            _native.compare_schemes_on_model(
                os.fsencode(path), max_error or 0, per_layer, patterns, options
            )
        )


def _seconds(duration: Seconds) -> float:
    return duration.total_seconds() if isinstance(duration, timedelta) else duration


def _options(
    batch: int,
    threads: int,
    kernels: str | None = None,
    group_size: int | None = None,
    cache: str = "cold",
    max_time: float | None = None,
    schemes: Iterable[str] = (),
) -> "_native._QuantOptions":
    _require_at_least(1, batch=batch, threads=threads, group_size=group_size)
    if cache not in ("cold", "hot"):
        raise ValueError(f"cache is {cache!r}: it must be 'cold' or 'hot'")
    names = [schemes] if isinstance(schemes, str) else list(schemes)
    return batch, threads, kernels, group_size or 0, cache == "hot", max_time or 0, names
