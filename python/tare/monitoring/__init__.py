"""Alerts on a running job. See docs/observe/alerts.md."""

from tare.monitoring._alerts import Alert, AlertManager, AlertSeverity
from tare.monitoring._monitor import AdvancedMonitor, feed
from tare.monitoring._production import ProductionMonitor

__all__ = ["AdvancedMonitor", "Alert", "AlertManager", "AlertSeverity", "ProductionMonitor", "feed"]
