import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from tare._lock import Lock
from tare._record import Record


class AlertSeverity(str, Enum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"
    CRITICAL = "critical"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Alert(Record):
    """A monitor's has `trend` and `state` ("firing", "worsened" or "recovered") in `metadata`."""

    message: str
    severity: AlertSeverity
    metric_name: str
    metric_value: float
    threshold: float
    timestamp: float = field(default_factory=time.time)
    metadata: dict[str, Any] = field(default_factory=dict)


class AlertManager:
    """Keeps the latest alerts, and hands each new one to the handlers. Any thread may use it."""

    def __init__(self, max_alerts: int = 1000) -> None:
        self._alerts: deque[Alert] = deque(maxlen=max_alerts)
        self._handlers: list[Callable[[Alert], object]] = []
        self._lock = Lock()
        self.alert_count = 0  # since the last clearing, kept or not

    def add_alert_handler(self, handler: Callable[[Alert], object]) -> None:
        """Handlers run in this order, on the thread that raised the alert. Errors are logged."""
        with self._lock.held():
            self._handlers.append(handler)

    def trigger_alert(
        self,
        message: str,
        severity: AlertSeverity,
        metric_name: str,
        metric_value: float,
        threshold: float,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        facts = (message, AlertSeverity(severity), metric_name, metric_value, threshold)
        self.add_alert(Alert(*facts, metadata=dict(metadata or {})))

    def add_alert(self, alert: Alert) -> None:
        with self._lock.held():
            self._alerts.append(alert)
            self.alert_count += 1
            handlers = list(self._handlers)
        for handler in handlers:
            try:
                handler(alert)
            except (Exception, SystemExit):
                logging.getLogger("tare").exception("an alert handler failed")

    def get_recent_alerts(self, count: int = 10) -> list[Alert]:
        """Newest first. A count of 0 gives them all."""
        with self._lock.held():
            return list(reversed(self._alerts))[: count or None]

    def get_alerts_by_severity(self, severity: AlertSeverity) -> list[Alert]:
        with self._lock.held():
            return [alert for alert in self._alerts if alert.severity == severity]

    def clear_alerts(self) -> None:
        with self._lock.held():
            self._alerts.clear()
            self.alert_count = 0
