"""Summaries, intervals and tests. The tests agree with SciPy's defaults, which is not needed.

An empty sample, a NaN or an infinity is a ValueError. Every call is a pure function of its
arguments.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from tare import _native
from tare._arrays import pack, unpack
from tare._record import Record
from tare._text import Printable, quantity, table

__all__ = [
    "Interval",
    "SignificanceResult",
    "StatisticalAnalyzer",
    "StatisticalResult",
    "adjust_p_values",
    "effect_size",
    "mann_whitney_u",
    "mean_interval",
    "median_interval",
    "paired_significance_test",
    "quantiles",
    "welch_t_test",
]

_STABLE_CV = 0.10
_T = TypeVar("_T")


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
class SignificanceResult(Record):
    """A paired test's outcome. `effect_size` is the magnitude of `signed_effect_size`."""

    p_value: float
    statistic: float
    effect_size: float
    significant: bool
    method: str = "wilcoxon"
    signed_effect_size: float | None = None  # mean of a - b over its deviation
    least_p_value: float | None = None  # what the most extreme data of this size would give
    note: str | None = None  # set when the pairs are too few to be significant at all


class StatisticalAnalyzer:
    def __init__(self, bootstrap_resamples: int = 1000, seed: int = 42) -> None:
        if bootstrap_resamples < 1:
            raise ValueError(f"bootstrap_resamples is {bootstrap_resamples}: it must be at least 1")
        self.bootstrap_resamples = bootstrap_resamples
        self.seed = seed

    def summarize(self, samples: Iterable[float]) -> StatisticalResult:
        """The interval is Student's at 95%, which keeps its coverage at five or ten values."""
        packed = pack(samples)
        mean, median, std, least, most, cv = _native.summarize(packed)
        lower, upper = _bounds(Interval(*_native.interval("mean", packed, 0.95)))
        return StatisticalResult(
            mean=mean,
            median=median,
            std=0.0 if math.isnan(std) else std,
            min=least,
            max=most,
            cv=cv,
            ci_lower=lower,
            ci_upper=upper,
            n=len(packed) // 8,
            is_stable=None if math.isnan(cv) else cv < _STABLE_CV,
        )

    def bootstrap_ci(
        self,
        samples: Iterable[float],
        confidence: float = 0.95,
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
            (_choose("statistic", statistic, {"mean": 0, "median": 1}), 0.0)
            if isinstance(statistic, str)
            else (2, statistic)
        )
        code = _choose("method", method, {"bca": 0, "percentile": 1})
        found = _native.bootstrap(
            pack(samples), kind, code, level, confidence, self.bootstrap_resamples, self.seed
        )
        return _bounds(Interval(*found))

    def detect_outliers(self, samples: Iterable[float], threshold: float = 3.5) -> list[int]:
        """The indices whose modified z-score exceeds `threshold`."""
        packed = pack(samples)
        flags = _native.find_outliers(packed, threshold) if packed else b""
        return [index for index, flag in enumerate(flags) if flag]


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


def welch_t_test(a: Iterable[float], b: Iterable[float]) -> tuple[float, float]:
    """t and its two-sided p. Both are NaN for a side of one value, or two equal constants."""
    return _native.test("welch", pack(a), pack(b))[:2]


def mann_whitney_u(a: Iterable[float], b: Iterable[float]) -> tuple[float, float]:
    """The U of `a` and its two-sided p."""
    return _native.test("mann_whitney", pack(a), pack(b))[:2]


def paired_significance_test(
    a: Iterable[float], b: Iterable[float], *, alpha: float = 0.05
) -> SignificanceResult:
    """Wilcoxon's signed-rank test on a - b, two-sided."""
    if not 0 < alpha < 1:
        raise ValueError(f"alpha is {alpha}: it must lie between 0 and 1")
    statistic, p_value, least, effect = _native.test("wilcoxon", pack(a), pack(b))
    too_few = f"Too few pairs differ to reach p < {alpha:g}: the least possible is {least:g}."
    return SignificanceResult(
        p_value=p_value,
        statistic=statistic,
        effect_size=abs(effect),
        significant=p_value < alpha,
        signed_effect_size=effect,
        least_p_value=least,
        note=too_few if least >= alpha else None,
    )


def effect_size(a: Iterable[float], b: Iterable[float], *, signed: bool = False) -> float:
    """The size of Cohen's d, pooled by sample size. With `signed`, positive if `a` is larger."""
    effect = _native.test("welch", pack(a), pack(b))[3]
    return effect if signed else abs(effect)


def adjust_p_values(
    p_values: Iterable[float], method: Literal["holm", "benjamini-hochberg"] = "holm"
) -> tuple[float, ...]:
    code = _choose("method", method, {"holm": 0, "benjamini-hochberg": 1})
    return unpack(_native.adjust_p_values(pack(p_values), code))


def _bounds(interval: Interval) -> tuple[float, float]:
    """calibrax's interval for one value is that value."""
    if math.isnan(interval.lower):
        return interval.estimate, interval.estimate
    return interval.lower, interval.upper


def _choose(what: str, name: str, choices: dict[str, _T]) -> _T:
    if name not in choices:
        raise ValueError(f"{what} is {name!r}: it must be one of {', '.join(choices)}")
    return choices[name]
