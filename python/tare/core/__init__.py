"""The result model: a Run holds Points, and a Point holds Metrics. See docs/data/format.md."""

from tare.core._benchmark_result import BenchmarkResult
from tare.core._point import Event, Metric, Point, Series
from tare.core._ranking import RankEntry, ScalingLaw
from tare.core._regression import Regression
from tare.core._run import (
    Attribution,
    Comparison,
    Job,
    MetricDef,
    MetricDirection,
    MetricPriority,
    Run,
    is_higher_better,
)
from tare.core._runs import extract_framework_metrics, load_runs, merge_ranks, merge_runs
from tare.core._trend import TrendPoint, TrendSeries
from tare.statistics import SignificanceResult

__all__ = [
    "Attribution",
    "BenchmarkResult",
    "Comparison",
    "Event",
    "Job",
    "Metric",
    "MetricDef",
    "MetricDirection",
    "MetricPriority",
    "Point",
    "RankEntry",
    "Regression",
    "Run",
    "ScalingLaw",
    "Series",
    "SignificanceResult",
    "TrendPoint",
    "TrendSeries",
    "extract_framework_metrics",
    "is_higher_better",
    "load_runs",
    "merge_ranks",
    "merge_runs",
]
