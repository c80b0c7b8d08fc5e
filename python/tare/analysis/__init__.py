"""Regressions, rankings, fronts, fits and change points."""

from tare.analysis.changepoint import ChangePoint, detect_change_points
from tare.analysis.comparison import ComparisonReport, MetricComparison, compare_configurations
from tare.analysis.pareto import pareto_front
from tare.analysis.ranking import RankTable, Unranked, aggregate_score, rank_table
from tare.analysis.regression import Check, check, detect_regressions
from tare.analysis.scaling import scaling_fit

__all__ = [
    "ChangePoint",
    "Check",
    "ComparisonReport",
    "MetricComparison",
    "RankTable",
    "Unranked",
    "aggregate_score",
    "check",
    "compare_configurations",
    "detect_change_points",
    "detect_regressions",
    "pareto_front",
    "rank_table",
    "scaling_fit",
]
