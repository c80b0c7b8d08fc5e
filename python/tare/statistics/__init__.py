"""Summaries, intervals and tests. The tests agree with SciPy's defaults, which is not needed.

An empty sample, a NaN or an infinity is a ValueError. Every call is a pure function of its
arguments.
"""

from tare.statistics._bootstrap import BootstrapInterval, bootstrap_interval
from tare.statistics.analyzer import (
    Interval,
    SampleSummary,
    StatisticalAnalyzer,
    StatisticalResult,
    mean_interval,
    median_interval,
    outlier_mask,
    quantiles,
    summarize,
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
    "BootstrapInterval",
    "Interval",
    "SampleSummary",
    "SignificanceResult",
    "StatisticalAnalyzer",
    "StatisticalResult",
    "adjust_p_values",
    "bootstrap_interval",
    "effect_size",
    "mann_whitney_u",
    "mean_interval",
    "median_interval",
    "outlier_mask",
    "paired_significance_test",
    "quantiles",
    "summarize",
    "welch_t_test",
]
