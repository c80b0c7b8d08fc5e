"""Comparing configurations, each measured in a Run of its own. See docs/analyze/ranking.md."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tare._record import Record, optional
from tare._text import Printable
from tare.analysis._standings import Direction, Scoring, entries_of, find_standings, mentions
from tare.core._ranking import RankEntry
from tare.core._run import Run


@dataclass(frozen=True, kw_only=True)
class MetricComparison(Record):
    """One metric. Over several benchmarks, a value is the mean over those that Runs share."""

    metric_name: str
    values: dict[str, float]
    rankings: tuple[RankEntry, ...]
    best_label: str
    improvement_factors: dict[str, float]  # how many times better the best is
    significant: bool | None = optional(None)  # the best is clear of all others; None if unknown
    by_benchmark: tuple[RankEntry, ...] = optional(())


@dataclass(frozen=True, kw_only=True)
class ComparisonReport(Record, Printable):
    name: str
    labels_compared: tuple[str, ...]
    metric_comparisons: tuple[MetricComparison, ...]
    winner_by_metric: dict[str, str]
    overall_winner: str
    significant: bool | None = optional(None)  # the winner is clear of all others; None if unknown
    scores: dict[str, float] = optional({})
    warnings: tuple[str, ...] = optional(())
    text: str = field(default="", repr=False, compare=False, metadata={"kept": False})
    html: str | None = field(default=None, repr=False, compare=False, metadata={"kept": False})

    def _repr_html_(self) -> str | None:
        return self.html

    def __str__(self) -> str:
        if not self.scores:
            return f"{self.text}\n\nNo configuration could be scored.".lstrip()
        lead = {True: "clear of the noise", False: "within noise", None: "of unknown significance"}
        verdict = f"{self.overall_winner!r} has the top score, by a lead {lead[self.significant]}."
        return f"{self.text}\n\n{verdict}".lstrip()


def compare_configurations(
    runs: Mapping[str, Run],
    metrics: Iterable[str] | None = None,
    *,
    group_by_tag: str = "framework",
    directions: Mapping[str, Direction] | None = None,
    method: Scoring = "min_max",
    confidence: float = 0.95,
) -> ComparisonReport:
    """Matches Points across the Runs and ranks the labels, by default on each directed metric.

    As in calibrax, the first label wins when nothing can be scored. `scores` is then empty.
    """
    if len(runs) < 2:
        raise ValueError(f"comparing takes at least 2 configurations, not {len(runs)}")
    wanted = (directions or ()) if metrics is None else metrics
    known = [name for name in wanted if any(mentions(run, name) for run in runs.values())]
    standings: dict[str, Any] = {"means": [], "score": None, "warnings": []}
    text, html = "", None
    if known or metrics is None:
        standings, text, html = find_standings(
            runs,
            dict.fromkeys(known, 1),
            directions,
            group_by_tag,
            all_metrics=metrics is None,
            method=method,
            confidence=confidence,
        )
    compared = [_compare_on(mean, standings) for mean in standings["means"] if mean["entries"]]
    if metrics is None:
        compared.sort(key=lambda each: each.metric_name)
    score = standings["score"] or {"entries": [], "significant": None}
    scores = {entry["label"]: entry["value"] for entry in score["entries"]}
    return ComparisonReport(
        name="comparison",
        labels_compared=tuple(runs),
        metric_comparisons=tuple(compared),
        winner_by_metric={each.metric_name: each.best_label for each in compared},
        overall_winner=next(iter(scores or runs)),
        significant=score["significant"],
        scores=scores,
        warnings=tuple(standings["warnings"]),
        text=text,
        html=html,
    )


def _compare_on(mean: dict[str, Any], standings: dict[str, Any]) -> MetricComparison:
    entries = entries_of(mean)
    rankings = [each for each in standings["rankings"] if each["metric"] == mean["metric"]]
    return MetricComparison(
        metric_name=mean["metric"],
        values={entry.label: entry.value for entry in entries},
        rankings=tuple(entries),
        best_label=entries[0].label,
        improvement_factors={entry.label: entry.ratio or math.nan for entry in entries},
        significant=mean["significant"],
        by_benchmark=tuple(entry for ranking in rankings for entry in entries_of(ranking)),
    )
