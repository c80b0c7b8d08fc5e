"""Summaries, intervals and tests. The tests agree with SciPy's defaults, which is not needed.

An empty sample, a NaN or an infinity is a ValueError. Every call is a pure function of its
arguments.
"""

from tare.statistics.analyzer import (
    Interval,
    StatisticalAnalyzer,
    StatisticalResult,
    mean_interval,
    median_interval,
    quantiles,
)
from tare.statistics.significance import (
    SignificanceResult,
    adjust_p_values,
    effect_size,
    mann_whitney_u,
    paired_significance_test,
    welch_t_test,
)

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
