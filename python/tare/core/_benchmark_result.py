import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from tare._files import StrPath, write_atomically
from tare._record import Record
from tare._text import Printable
from tare.core._point import Metric, Point
from tare.core._resource_summary import ResourceSummary
from tare.core._run import Run
from tare.core._timing_sample import TimingSample

_YEAR_5000 = 9.6e10


@dataclass(frozen=True, kw_only=True)
class BenchmarkResult(Record, Printable):
    """One benchmark's timing, resources and metrics. `timestamp` is in Unix seconds."""

    name: str
    domain: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    timing: TimingSample | None = None
    resources: ResourceSummary | None = None
    metrics: dict[str, Metric] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    timestamp: float = field(default_factory=time.time)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "BenchmarkResult":
        result = super().from_dict(data)
        if not abs(result.timestamp) < _YEAR_5000:
            raise ValueError(f"timestamp is {result.timestamp}: it must be in Unix seconds")
        # A file without a time was not measured now.
        return result if data.get("timestamp") is not None else replace(result, timestamp=0.0)

    @classmethod
    def load(cls, filepath: StrPath) -> "BenchmarkResult":
        try:
            return cls.from_dict(json.loads(Path(filepath).read_bytes()))
        except RecursionError:
            raise ValueError(f"{filepath}: nested too deeply") from None
        except ValueError as error:
            raise ValueError(f"{filepath}: {error}") from None

    def save(self, filepath: StrPath) -> None:
        """Writes JSON atomically, creating the folders above it."""
        write_atomically(filepath, json.dumps(self.to_dict(), indent=2))

    def to_run(self) -> Run:
        """A Run of one Point. It may come from a file, so this machine is not recorded."""
        timed = self.timing.to_run(self.name) if self.timing else None
        point = timed.points[0] if timed else Point(name=self.name, scenario="")
        metrics, defs = dict(point.metrics), dict(timed.metric_defs) if timed else {}
        for definition, metric in self.resources.as_metrics() if self.resources else ():
            metrics[definition.name], defs[definition.name] = metric, definition
        return Run(
            timestamp=datetime.fromtimestamp(self.timestamp, timezone.utc),
            metadata=self.metadata | ({"config": self.config} if self.config else {}),
            metric_defs={name: each for name, each in defs.items() if name not in self.metrics},
            points=(
                replace(
                    point, scenario=self.domain, tags=self.tags, metrics=metrics | self.metrics
                ),
            ),
        )

    def __str__(self) -> str:
        return str(self.to_run())
