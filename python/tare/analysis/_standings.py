"""Asking libtare for standings, and reading its answer."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from tare import _native
from tare.core._ranking import RankEntry
from tare.core._run import DIRECTIONS, MetricDirection, Run, run_to_json

Direction = MetricDirection | Literal["lower", "higher"]
Scoring = Literal["min_max", "geometric"]


def direction_code(direction: Direction | None) -> int:
    if direction is None:
        return 0
    return DIRECTIONS.index(MetricDirection(direction))


def mentions(run: Run, metric: str) -> bool:
    return any(metric in point.metrics or metric in point.unavailable for point in run.points)


def find_standings(
    runs: Mapping[str, Run],
    weights: Mapping[str, float],
    directions: Mapping[str, Direction | None] | None,
    by: str,
    *,
    all_metrics: bool = False,
    method: Scoring = "min_max",
    confidence: float = 0.95,
) -> tuple[dict[str, Any], str, str]:
    """What `tare rank` gives as JSON, as text and as HTML."""
    if method not in ("geometric", "min_max"):
        raise ValueError(f"method is 'min_max' or 'geometric', not {method!r}")
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is {confidence}, but must be between 0 and 1")
    document, text, html = _native.rank(
        tuple((label, run_to_json(run)) for label, run in runs.items()),
        tuple(
            (metric, direction_code((directions or {}).get(metric)), weight)
            for metric, weight in weights.items()
        ),
        None if by == "framework" else by,  # the default may be absent without a warning
        all_metrics,
        int(method == "min_max"),
        confidence,
    )
    return json.loads(document), text.rstrip("\n"), html


def entries_of(ranking: dict[str, Any]) -> list[RankEntry]:
    shared = {key: ranking.get(key) for key in ("name", "scenario", "tags", "unit")}
    entries = [RankEntry.from_dict(entry | shared) for entry in ranking["entries"]]
    return [_beside_zero(entry, entries[0].value) for entry in entries]


def _beside_zero(entry: RankEntry, best: float) -> RankEntry:
    """JSON has no infinity, and calibrax gives a distance of 0 from a best of 0."""
    if entry.ratio is None and min(entry.value, best) == 0:
        entry = replace(entry, ratio=math.inf)
    return replace(entry, delta_from_best=0.0) if best == 0 else entry
