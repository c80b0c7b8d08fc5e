import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from enum import Enum
from pathlib import Path
from typing import Any

from tare import _native
from tare._files import StrPath
from tare._reading import read_request
from tare._record import Record, optional
from tare._text import Printable
from tare.core._point import Point


class _Word(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class MetricDirection(_Word):
    HIGHER = "higher"
    LOWER = "lower"
    INFO = "info"


# In the order of tare_direction.
DIRECTIONS = (MetricDirection.INFO, MetricDirection.LOWER, MetricDirection.HIGHER)


class MetricPriority(_Word):
    PRIMARY = "primary"
    SECONDARY = "secondary"


@dataclass(frozen=True, kw_only=True)
class MetricDef(Record):
    name: str
    unit: str
    direction: MetricDirection
    group: str = ""
    priority: MetricPriority = MetricPriority.SECONDARY
    description: str = ""


def is_higher_better(metric_def: MetricDef | None) -> bool:
    """False only for a metric that is defined as lower-is-better."""
    return metric_def is None or metric_def.direction != MetricDirection.LOWER


@dataclass(frozen=True, kw_only=True)
class Comparison(Record):
    """A verdict on a candidate. Ratios are its time over the baseline's."""

    name: str
    scenario: str
    tags: dict[str, str] = field(default_factory=dict)
    metric: str
    baseline: str | None = optional(None)
    verdict: str
    basis: str = optional("typical")
    ratio: float | None = optional(None)
    lower: float | None = optional(None)
    upper: float | None = optional(None)
    mean_ratio: float | None = optional(None)
    mean_lower: float | None = optional(None)
    mean_upper: float | None = optional(None)
    p_value: float | None = optional(None)
    confidence: float | None = optional(None)
    margin: float | None = optional(None)
    pairs: int | None = optional(None)
    threshold: float | None = optional(None)
    gate: str | None = optional(None)
    value: float | None = optional(None)
    baseline_value: float | None = optional(None)
    first_value: float | None = optional(None)
    runs: int | None = optional(None)
    severity: str | None = optional(None)
    reason: str | None = optional(None)
    pair_time_s: float | None = optional(None)


@dataclass(frozen=True, kw_only=True)
class Attribution(Record):
    """A function whose time changed. The shares are parts of the baseline's total."""

    name: str
    subject: str  # the candidate or the benchmark
    verdict: str  # "worse", "better" or "moved"
    share: float
    lower: float
    upper: float
    caller: str | None = optional(None)
    callee: str | None = optional(None)
    counterpart: str | None = optional(None)
    file: str | None = optional(None)
    line: int | None = optional(None)


@dataclass(frozen=True, kw_only=True)
class Explanation(Record):
    """The profiled pairs of one candidate or benchmark."""

    subject: str
    pairs: int = 0
    functions: int = 0
    seconds: float | None = optional(None)
    unexplained: float | None = optional(None)
    note: str | None = optional(None)
    stacks: str | None = optional(None)


@dataclass(frozen=True, kw_only=True)
class Job(Record):
    id: str
    rank: int
    size: int


_READ_REQUIRES = {"required": True}


@dataclass(frozen=True, kw_only=True)
class Run(Record, Printable):
    """The results of one measurement session. Printing it gives what `tare show` does."""

    id: str = field(default_factory=lambda: os.urandom(6).hex(), metadata=_READ_REQUIRES)
    timestamp: datetime = field(
        default_factory=lambda: datetime.now(timezone.utc), metadata=_READ_REQUIRES
    )
    commit: str | None = None
    branch: str | None = None
    environment: dict[str, Any] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    metric_defs: dict[str, MetricDef] = field(default_factory=dict)
    points: tuple[Point, ...] = ()
    comparisons: tuple[Comparison, ...] = optional(())
    job: Job | None = optional(None)
    warnings: tuple[str, ...] = optional(())
    kind: str | None = optional(None)  # chooses its view: see docs/data/format.md
    attribution: tuple[Attribution, ...] = optional(())
    explanations: tuple[Explanation, ...] = optional(())

    @classmethod
    def here(cls, points: Iterable[Point], metric_defs: Iterable[MetricDef] = ()) -> "Run":
        """A Run that records this machine and the working directory's git state."""
        defs = {definition.name: definition for definition in metric_defs}
        return replace(run_from_json(_native.new_run()), points=tuple(points), metric_defs=defs)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Run":
        if isinstance(data, Mapping) and data.get("format_version") not in (None, 1):
            raise ValueError(f"format_version is {data['format_version']}: upgrade tare")
        return super().from_dict(data)

    @classmethod
    def load(
        cls,
        filepath: StrPath,
        *,
        format: str | None = None,
        decimal_mark: str | None = None,
        columns: Iterable[str] = (),
    ) -> "Run":
        """Reads any format in docs/data/importing.md, which is recognised by content unless named.

        For a table, `columns` replaces headings of the same name, as in "latency (ms, lower)".
        """
        request = read_request(filepath, format, decimal_mark, columns)
        return run_from_json(_native.load_one_run(*request))

    def save(self, filepath: StrPath) -> Path:
        """Writes JSON atomically, creating the folders above it, and returns its path.

        Under a launcher of several ranks, each writes its own: `out.json` becomes `out.rank3.json`.
        """
        path = Path(_native.path_for_rank(os.fsencode(filepath)) if self.job else filepath)
        path.parent.mkdir(parents=True, exist_ok=True)
        _native.save_run(os.fsencode(path), run_to_json(self))
        return path

    def _repr_html_(self) -> str:
        return _native.report_html(True, None, None, run_to_json(self))

    def __str__(self) -> str:
        return _native.report_text(0, False, run_to_json(self)).rstrip("\n")


def run_from_json(text: str) -> Run:
    return Run.from_dict(json.loads(text))


def run_to_json(run: Run) -> str:
    return json.dumps(run.to_dict())
