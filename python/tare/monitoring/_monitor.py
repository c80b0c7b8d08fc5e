import json
import logging
import math
import os
import threading
from dataclasses import replace
from typing import TypeVar

from tare import _native
from tare._files import StrPath
from tare._lock import Lock
from tare.core._run import Run, run_from_json
from tare.monitoring._alerts import Alert, AlertManager, AlertSeverity
from tare.monitoring._reports import MetricHistorySummary, MonitoringSummary
from tare.profiling._gpu import GPUMemoryProfiler
from tare.profiling._resources import ResourceMonitor
from tare.profiling._sampling import Courier, GpuSource, Subject

_Self = TypeVar("_Self", bound="AdvancedMonitor")
_PATIENCE_SEC = 5.0


def feed(metric_name: str, value: float) -> bool:
    """Sends a value to the `tare watch` that runs this program. False if there is none."""
    return _native.feed(metric_name, value)


class AdvancedMonitor:
    """Samples this process and its descendants on a native thread, and raises alerts.

    Handlers run on another thread, so a slow one never holds up the sampling. A
    `resource_monitor` says which processes and GPUs to sample instead.
    """

    def __init__(
        self,
        alert_manager: AlertManager | None = None,
        gpu_profiler: GpuSource | None = None,
        resource_monitor: ResourceMonitor | None = None,
        *,
        name: str = "monitor",
        history_maxlen: int = 100,
    ) -> None:
        if history_maxlen < 1:
            raise ValueError(f"history_maxlen is {history_maxlen}: it must be at least 1")
        self._history_maxlen = history_maxlen
        subject = resource_monitor.subject if resource_monitor else Subject(None)
        profiler = gpu_profiler or subject.profiler or GPUMemoryProfiler()
        self._subject = replace(subject, profiler=profiler)
        self._alert_manager = alert_manager or AlertManager()
        self._watch = _native.open_watch(name, history_maxlen)
        self._upper_limits: dict[str, float] = {}
        self._lower_limits: dict[str, float] = {}
        self._warned: set[str] = set()
        self._control = Lock()
        self._running: tuple[Courier, threading.Thread, threading.Event] | None = None

    @property
    def alert_manager(self) -> AlertManager:
        return self._alert_manager

    def define_metric(self, metric_name: str, unit: str = "", ceiling: float | None = None) -> None:
        """Declares a metric to be recorded. `throughput`, `step_time` and `loss` are already."""
        _native.define_metric(self._watch, metric_name, unit, ceiling or 0)

    def set_threshold(
        self,
        metric_name: str,
        threshold: float,
        *,
        lower: bool = False,
        for_sec: float | None = None,
        severity: AlertSeverity | None = None,
    ) -> None:
        """Sets an upper limit, or a lower one. An unknown metric is a ValueError.

        A breach must last for `for_sec`, or else for two readings. With 0 it fires at once.
        """
        level = 0 if severity is None else 1 + list(AlertSeverity).index(AlertSeverity(severity))
        _native.set_limit(
            self._watch, metric_name, threshold, lower, for_sec or 0, for_sec == 0, level
        )
        (self._lower_limits if lower else self._upper_limits)[metric_name] = threshold

    def add_rule(self, rule: str) -> None:
        """As for `tare watch --alert`, such as "memory full within 1h"."""
        _native.add_rule(self._watch, rule.encode())

    def add_alert_log(self, path: StrPath) -> None:
        """Appends each alert of a rule as a line of JSON."""
        _native.add_alert_log(self._watch, os.fsencode(path))

    def add_alert_command(self, command_line: str) -> None:
        """Runs it in a shell for each alert of a rule, with that JSON on standard input."""
        _native.add_alert_command(self._watch, os.fsencode(command_line))

    def export_prometheus(self, path: StrPath) -> None:
        """Keeps the latest metrics in this file, which is replaced atomically."""
        _native.add_prometheus(self._watch, os.fsencode(path))

    def record_metric(self, metric_name: str, value: float) -> None:
        _native.feed_watch(self._watch, metric_name, value)
        if not self._running:
            self._deliver(0)

    def start_monitoring(self, interval: float = 5.0) -> None:
        with self._control.held():
            if self._running:
                return
            _native.start_watch(self._watch, self._subject.options(interval))
            stopped = threading.Event()
            thread = threading.Thread(
                target=self._run, args=[stopped], name="tare-alerts", daemon=True
            )
            self._running = Courier(self._subject, self._watch, interval), thread, stopped
            thread.start()
        if self._subject.is_native:
            self._log_warnings()

    def stop_monitoring(self) -> None:
        """Waits up to 5 seconds for the handlers. Readings and alerts are kept."""
        with self._control.held():
            running, self._running = self._running, None
            if not running:
                return
            courier, thread, stopped = running
            courier.stop()
            try:
                _native.stop_watch(self._watch)
            finally:
                if thread.is_alive():  # after a fork, the event's lock may be held for ever
                    stopped.set()
        if thread.is_alive() and thread is not threading.current_thread():
            thread.join(_PATIENCE_SEC)
        self._log_warnings()

    def __enter__(self: _Self) -> _Self:
        """Samples every second, unless it has been started otherwise."""
        self.start_monitoring(1.0)
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop_monitoring()

    def get_monitoring_summary(self) -> MonitoringSummary:
        """`metric_history` covers the last `history_maxlen` readings of each metric."""
        gauges, warnings = _native.describe_watch(self._watch)
        return MonitoringSummary(
            thresholds=dict(self._upper_limits),
            alert_count=self._alert_manager.alert_count,
            metric_history={
                name: MetricHistorySummary(recent)
                for name, recent, _ in gauges
                if recent["samples"]
            },
            is_monitoring=self._running is not None,
            lower_thresholds=dict(self._lower_limits),
            seconds_left={name: left for name, _, left in gauges if not math.isnan(left)},
            warnings=warnings.splitlines(),
        )

    def to_run(self) -> Run:
        """The series and the alerts since the latest start."""
        return run_from_json(_native.watch_to_run(self._watch))

    def _run(self, stopped: threading.Event) -> None:
        while not stopped.wait(0.001):
            self._deliver(1)
        self._deliver(0)

    def _deliver(self, timeout_sec: float) -> None:
        while alert := _native.take_alert(self._watch, timeout_sec):
            self._alert_manager.add_alert(Alert.from_dict(json.loads(alert)))

    def _log_warnings(self) -> None:
        try:
            _, warnings = _native.describe_watch(self._watch)
        except ValueError:  # in a forked child
            return
        for warning in warnings.splitlines():
            if warning not in self._warned:
                self._warned.add(warning)
                logging.getLogger("tare").warning("%s", warning)
