from dataclasses import dataclass, field

from tare._record import Record, optional


@dataclass(frozen=True, kw_only=True)
class Metric(Record):
    value: float
    lower: float | None = optional(None)
    upper: float | None = optional(None)
    confidence: float | None = optional(None)
    stddev: float | None = optional(None)
    n: int | None = optional(None)
    samples: tuple[float, ...] | None = optional(None)  # in the order measured
    blocks: tuple[int, ...] | None = optional(None)  # the process or source run of each sample


@dataclass(frozen=True, kw_only=True)
class Series(Record):
    unit: str
    times: tuple[float, ...]
    values: tuple[float, ...]  # NaN marks a gap


@dataclass(frozen=True, kw_only=True)
class Event(Record):
    kind: str  # "interval" or "alert"
    name: str
    time_s: float | None = optional(None)
    duration_s: float | None = optional(None)
    severity: str | None = optional(None)
    message: str | None = optional(None)
    value: float | None = optional(None)
    threshold: float | None = optional(None)


@dataclass(frozen=True, kw_only=True)
class Point(Record):
    """One measured thing, identified by its name, scenario and tags."""

    name: str
    scenario: str
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    status: str = optional("ok")  # or "failed" or "skipped"
    reason: str | None = optional(None)
    conditions: dict[str, str] = optional({})
    unavailable: dict[str, str] = optional({})  # why each missing metric is missing
    series: dict[str, Series] = optional({})
    events: tuple[Event, ...] = optional(())
    warnings: tuple[str, ...] = optional(())
