"""A program written for calibrax finds its names, at the paths that it knows."""

import importlib
import json

import pytest
from tare.analysis.changepoint import ChangePoint
from tare.core.models import Metric, Point, Run, extract_framework_metrics
from tare.monitoring.production import PipelineHealth, ProductionMonitor
from tare.statistics import analyzer

PATHS = {
    "core.models": "Metric MetricDef Point Run Regression SignificanceResult TrendSeries",
    "core.result": "BenchmarkResult",
    "monitoring.monitor": "AdvancedMonitor Alert AlertManager AlertSeverity",
    "monitoring.production": "ProductionMonitor",
    "profiling.gpu": "AdaptiveOperation GPUMemoryProfiler MemoryAnalysis MemoryOptimizer",
    "profiling.resources": "GPUProfilerProtocol ResourceMonitor ResourceSample ResourceSummary",
    "profiling.timing": "TimingCollector TimingSample time_calls",
    "statistics.analyzer": "StatisticalAnalyzer StatisticalResult",
    "statistics.significance": "effect_size mann_whitney_u welch_t_test",
    "storage.store": "Store",
}


@pytest.mark.parametrize(("path", "names"), PATHS.items())
def test_a_module_has_the_same_objects_as_its_package(path, names):
    module = importlib.import_module(f"tare.{path}")
    package = importlib.import_module(f"tare.{path.split('.')[0]}")
    for name in names.split():
        assert getattr(module, name) is getattr(package, name)


def test_the_stated_limit_of_stability_is_the_one_applied():
    limit, summarize = analyzer.STABILITY_CV_THRESHOLD, analyzer.StatisticalAnalyzer().summarize
    assert summarize([1 - 0.99 * limit, 1, 1 + 0.99 * limit]).is_stable
    assert not summarize([1 - 1.01 * limit, 1, 1 + 1.01 * limit]).is_stable


def test_metrics_are_listed_by_framework_and_never_overwritten():
    def point(name, value, **tags):
        return Point(name=name, scenario="s", tags=tags, metrics={"t": Metric(value=value)})

    points = (point("a", 1.0, framework="jax"), point("b", 2.0))
    assert extract_framework_metrics(Run(points=points), iter(["t", "x"])) == {
        "jax": {"t": 1.0},
        "b": {"t": 2.0},
    }
    with pytest.raises(ValueError, match="several points of 'jax' have t"):
        extract_framework_metrics(Run(points=(*points, point("c", 3.0, framework="jax"))), ["t"])


def test_a_change_point_needs_only_its_index():
    assert ChangePoint.from_dict({"index": 7}) == ChangePoint(index=7)


def test_reports_are_read_by_key_or_attribute_over_a_bounded_history():
    monitor = ProductionMonitor(history_maxlen=2)
    for seconds in (9.0, 1.0, 3.0):
        monitor.record_pipeline_execution("etl", seconds, success=True)
        monitor.record_metric("loss", seconds)
    assert [each.execution_time for each in monitor.executions] == [1, 3]
    assert monitor.get_monitoring_summary().metric_history["loss"].max == 3

    report = monitor.get_pipeline_health_report()
    assert report.pipelines["etl"].total_executions == report["total_executions"] == 3
    assert report.overall_health == PipelineHealth.HEALTHY
    assert json.loads(json.dumps(report)) == report.to_dict()
