"""Regressions, rankings, fronts, fits and change points."""

from tare.analysis.comparison import ComparisonReport, MetricComparison, compare_configurations
from tare.analysis.pareto import pareto_front
from tare.analysis.ranking import aggregate_score, rank_table
from tare.analysis.regression import Check, check, detect_regressions
from tare.analysis.scaling import scaling_fit
