"""calibrax's path to these names of `tare.monitoring`."""

from tare.monitoring import (
    AdvancedMonitor,
    Alert,
    AlertManager,
    AlertSeverity,
    MetricHistorySummary,
    MonitoringSummary,
)

__all__ = [
    "AdvancedMonitor",
    "Alert",
    "AlertManager",
    "AlertSeverity",
    "MetricHistorySummary",
    "MonitoringSummary",
]
