import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tare._record import Record
from tare.statistics.analyzer import quantiles


@dataclass(frozen=True, kw_only=True)
class BootstrapInterval(Record):
    """`value` is the statistic of the data, and `samples` that of each resample."""

    value: float
    lower: float
    upper: float
    samples: tuple[float, ...]


def bootstrap_interval(
    statistic: Callable[..., Any],
    *data: Any,
    key: Any,
    num_resamples: int = 1000,
    confidence: float = 0.95,
    batch_size: int | None = None,
) -> BootstrapInterval:
    """The percentile interval of any statistic. The rows of all `data` are drawn together.

    `key` is an integer seed or a JAX key. One resample is held at a time, which is within any
    `batch_size`.
    """
    lengths = {len(each) for each in data}
    if len(lengths) != 1 or 0 in lengths:
        raise ValueError(f"data must be arrays of one length above 0, not {sorted(lengths)}")
    if num_resamples < 1 or (batch_size is not None and batch_size < 1):
        raise ValueError("num_resamples and batch_size must be at least 1")
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is {confidence}: it must lie between 0 and 1")

    generator, rows = random.Random(_seed(key)), range(len(data[0]))
    samples = []
    for _ in range(num_resamples):
        drawn = generator.choices(rows, k=len(rows))
        samples.append(float(statistic(*(_take(each, drawn) for each in data))))
    lower, upper = quantiles(samples, [(1 - confidence) / 2, (1 + confidence) / 2])
    value = float(statistic(*data))
    return BootstrapInterval(value=value, lower=lower, upper=upper, samples=tuple(samples))


def _seed(key: Any) -> int:
    if not hasattr(key, "sharding"):
        return int(key)
    import jax

    return int(jax.random.bits(key))


def _take(array: Any, rows: list[int]) -> Any:
    """Keeps the array's own type, which the statistic expects."""
    if not hasattr(array, "shape"):
        return [array[row] for row in rows]
    # JAX refuses a list as the only index, and pandas would take it for labels.
    return array.iloc[rows] if hasattr(array, "iloc") else array[rows, ...]
