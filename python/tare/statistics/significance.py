"""Tests of two samples."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tare import _native
from tare._arrays import pack, unpack
from tare._record import Record
from tare.statistics._choices import choose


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
    code = choose("method", method, {"holm": 0, "benjamini-hochberg": 1})
    return unpack(_native.adjust_p_values(pack(p_values), code))
