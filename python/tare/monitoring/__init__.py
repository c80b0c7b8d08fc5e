"""Alerts on a running job. See docs/observe/alerts.md."""

from tare.monitoring._alerts import Alert, AlertManager, AlertSeverity
from tare.monitoring._monitor import AdvancedMonitor, feed
from tare.monitoring._production import ProductionMonitor
from tare.monitoring._reports import (
    MetricHistorySummary,
    MonitoringSummary,
    PipelineExecution,
    PipelineHealth,
    PipelineHealthReport,
    PipelineStats,
)

__all__ = [
    "AdvancedMonitor",
    "Alert",
    "AlertManager",
    "AlertSeverity",
    "MetricHistorySummary",
    "MonitoringSummary",
    "PipelineExecution",
    "PipelineHealth",
    "PipelineHealthReport",
    "PipelineStats",
    "ProductionMonitor",
    "feed",
]
