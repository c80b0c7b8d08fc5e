import json
import math
import time
from collections import deque
from dataclasses import replace
from typing import Any, NamedTuple

from tare import _native
from tare._lock import Lock
from tare.monitoring._alerts import Alert
from tare.monitoring._monitor import AdvancedMonitor
from tare.monitoring._reports import (
    PipelineExecution,
    PipelineHealth,
    PipelineHealthReport,
    PipelineStats,
)

_HEALTH = [each.value for each in PipelineHealth]


class _TrackRecord(NamedTuple):
    state: bytes
    runs: int
    failures: int
    mean_sec: float
    min_sec: float
    max_sec: float
    health: int

    def report(self) -> PipelineStats:
        known = 1 if self.runs > self.failures else math.nan
        return PipelineStats(
            total_executions=self.runs,
            success_rate=(self.runs - self.failures) / self.runs,
            error_rate=self.failures / self.runs,
            mean_execution_time=known * self.mean_sec,
            min_execution_time=known * self.min_sec,
            max_execution_time=known * self.max_sec,
            health=_HEALTH[self.health],
        )


class ProductionMonitor(AdvancedMonitor):
    """Also follows the health of pipelines that run again and again, in constant memory."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._baselines: dict[str, float] = {}
        self._records: dict[str, _TrackRecord] = {}
        self._executions: deque[PipelineExecution] = deque(maxlen=self._history_maxlen)
        self._records_lock = Lock()

    @property
    def executions(self) -> tuple[PipelineExecution, ...]:
        """The last `history_maxlen` runs of all pipelines, oldest first."""
        with self._records_lock.held():
            return tuple(self._executions)

    def set_performance_baseline(self, metric_name: str, baseline_value: float) -> None:
        """The usual seconds of the pipeline of that name. Over 20% more is slow."""
        self._baselines[metric_name] = baseline_value

    def record_pipeline_execution(
        self,
        pipeline_name: str,
        execution_time: float,
        success: bool,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        """`metadata` joins that of any alert that this run raises."""
        baseline = self._baselines.get(pipeline_name, 0)
        execution = PipelineExecution(
            pipeline_name=pipeline_name,
            execution_time=float(execution_time),
            success=bool(success),
            timestamp=time.time(),
            metadata=dict(metadata or {}),
        )
        with self._records_lock.held():
            known = self._records.get(pipeline_name)
            record, alerts = _native.add_execution(
                known.state if known else b"", pipeline_name, execution_time, not success, baseline
            )
            self._records[pipeline_name] = _TrackRecord(*record)
            self._executions.append(execution)
        for text in alerts:
            alert = Alert.from_dict(json.loads(text))
            facts = execution.metadata | alert.metadata
            self.alert_manager.add_alert(
                replace(alert, timestamp=execution.timestamp, metadata=facts)
            )

    def get_pipeline_health_report(self) -> PipelineHealthReport:
        """Times are of the runs that succeeded. The overall health is the worst pipeline's."""
        with self._records_lock.held():
            records = dict(self._records)
        return PipelineHealthReport(
            pipelines={name: record.report() for name, record in records.items()},
            overall_health=_HEALTH[max((each.health for each in records.values()), default=0)],
            baselines=dict(self._baselines),
            total_executions=sum(each.runs for each in records.values()),
        )
