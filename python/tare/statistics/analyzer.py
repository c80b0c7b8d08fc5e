"""Summaries of one sample, and intervals for them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tare import _native
from tare._arrays import pack, unpack
from tare._record import Record
from tare._text import Printable, quantity, table
from tare.statistics._choices import choose

STABILITY_CV_THRESHOLD = 0.10
BOOTSTRAP_CI_ALPHA = 0.05
OUTLIER_Z_THRESHOLD = 3.5


class Interval(NamedTuple):
    """An estimate and its bounds. What cannot be known, as from one value, is NaN."""

    estimate: float
    lower: float
    upper: float
    confidence: float


@dataclass(frozen=True, kw_only=True)
class StatisticalResult(Record, Printable):
    """A sample's summary. `cv` is NaN and `is_stable` None for one value or a mean of 0."""

    mean: float
    median: float
    std: float
    min: float
    max: float
    cv: float
    ci_lower: float
    ci_upper: float
    n: int
    is_stable: bool | None

    def __str__(self) -> str:
        interval = f"{quantity(self.ci_lower)} to {quantity(self.ci_upper)}"
        return table(
            [
                ("n", str(self.n)),
                ("mean", quantity(self.mean)),
                ("95% interval", interval if self.n > 1 else "unknown"),
                ("median", quantity(self.median)),
                ("range", f"{quantity(self.min)} to {quantity(self.max)}"),
                ("cv", quantity(self.cv)),
                ("stable", {True: "yes", False: "no", None: "unknown"}[self.is_stable]),
            ]
        )


@dataclass(frozen=True, kw_only=True)
class SampleSummary(Record):
    """`cv` is NaN and `is_stable` None for one value or a mean of 0."""

    mean: float
    median: float
    std: float
    minimum: float
    maximum: float
    cv: float
    is_stable: bool | None


def summarize(samples: Iterable[float]) -> SampleSummary:
    return _summarize(pack(samples))


def _summarize(packed: bytes) -> SampleSummary:
    mean, median, std, least, most, cv = _native.summarize(packed)
    return SampleSummary(
        mean=mean,
        median=median,
        std=0.0 if math.isnan(std) else std,
        minimum=least,
        maximum=most,
        cv=cv,
        is_stable=None if math.isnan(cv) else cv < STABILITY_CV_THRESHOLD,
    )


def outlier_mask(samples: Iterable[float], *, threshold: float = OUTLIER_Z_THRESHOLD) -> list[bool]:
    """For each value, whether its modified z-score exceeds `threshold`."""
    packed = pack(samples)
    return [bool(flag) for flag in _native.find_outliers(packed, threshold)] if packed else []


class StatisticalAnalyzer:
    def __init__(self, bootstrap_resamples: int = 1000, seed: int = 42) -> None:
        if bootstrap_resamples < 1:
            raise ValueError(f"bootstrap_resamples is {bootstrap_resamples}: it must be at least 1")
        self.bootstrap_resamples = bootstrap_resamples
        self.seed = seed

    def summarize(self, samples: Iterable[float]) -> StatisticalResult:
        """The interval is Student's at 95%, which keeps its coverage at five or ten values."""
        packed = pack(samples)
        summary = _summarize(packed)
        lower, upper = _bounds(Interval(*_native.interval("mean", packed, 0.95)))
        return StatisticalResult(
            mean=summary.mean,
            median=summary.median,
            std=summary.std,
            min=summary.minimum,
            max=summary.maximum,
            cv=summary.cv,
            ci_lower=lower,
            ci_upper=upper,
            n=len(packed) // 8,
            is_stable=summary.is_stable,
        )

    def bootstrap_ci(
        self,
        samples: Iterable[float],
        confidence: float = 1 - BOOTSTRAP_CI_ALPHA,
        *,
        statistic: Literal["mean", "median"] | float = "mean",
        method: Literal["percentile", "bca"] = "percentile",
    ) -> tuple[float, float]:
        """Bounds for the mean, the median, or the quantile at a level from 0 to 1.

        Too narrow below about 30 values: use `mean_interval` or `median_interval` there.
        """
        if confidence == 0:  # which C would take for "the default"
            raise ValueError("confidence is 0: it must lie between 0 and 1, as 0.95 does")
        kind, level = (
            (choose("statistic", statistic, {"mean": 0, "median": 1}), 0.0)
            if isinstance(statistic, str)
            else (2, statistic)
        )
        code = choose("method", method, {"bca": 0, "percentile": 1})
        found = _native.bootstrap(
            pack(samples), kind, code, level, confidence, self.bootstrap_resamples, self.seed
        )
        return _bounds(Interval(*found))

    def detect_outliers(
        self, samples: Iterable[float], threshold: float = OUTLIER_Z_THRESHOLD
    ) -> list[int]:
        """The indices whose modified z-score exceeds `threshold`."""
        return [at for at, flag in enumerate(outlier_mask(samples, threshold=threshold)) if flag]


def quantiles(samples: Iterable[float], levels: Iterable[float]) -> tuple[float, ...]:
    """Interpolated linearly, at levels from 0 to 1."""
    return unpack(_native.quantiles(pack(samples), pack(levels)))


def mean_interval(
    samples: Iterable[float], confidence: float = 0.95, *, serial: bool = False
) -> Interval:
    """Student's interval. With `serial`, it allows for neighbouring values being alike."""
    return Interval(*_native.interval("serial" if serial else "mean", pack(samples), confidence))


def median_interval(samples: Iterable[float], confidence: float = 0.95) -> Interval:
    """Valid for any distribution. The result has the confidence attained: 95% takes six values."""
    return Interval(*_native.interval("median", pack(samples), confidence))


def _bounds(interval: Interval) -> tuple[float, float]:
    """calibrax's interval for one value is that value."""
    if math.isnan(interval.lower):
        return interval.estimate, interval.estimate
    return interval.lower, interval.upper
