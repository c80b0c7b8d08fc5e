"""Ranking and scoring the contenders in one Run. See docs/analyze/ranking.md."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tare._record import Record
from tare._text import Printable
from tare.analysis._standings import Direction, Scoring, entries_of, find_standings, mentions
from tare.core._ranking import RankEntry
from tare.core._run import Run


@dataclass(frozen=True, kw_only=True)
class Unranked(Record):
    """A contender that has no value at a benchmark."""

    label: str
    reason: str
    scenario: str
    name: str | None = None
    tags: dict[str, str] = field(default_factory=dict)


class RankTable(list[RankEntry], Printable):
    """The entries, benchmark by benchmark. Printing it gives what `tare rank` does."""

    def __init__(
        self,
        entries: Iterable[RankEntry] = (),
        unranked: Iterable[Unranked] = (),
        warnings: Iterable[str] = (),
        text: str = "There is nothing to rank.",
        html: str | None = None,
    ) -> None:
        super().__init__(entries)
        self.unranked, self.warnings, self._text = tuple(unranked), tuple(warnings), text
        self._html = html

    def _repr_html_(self) -> str | None:
        return self._html

    def __str__(self) -> str:
        return self._text


def rank_table(
    run: Run,
    metric: str,
    group_by_tag: str = "framework",
    *,
    direction: Direction | None = None,
    confidence: float = 0.95,
) -> RankTable:
    """Best first, with ranks that start again at each benchmark. Empty if no Point has the metric.

    A metric that the Run does not define as lower or higher needs `direction`.
    """
    if not mentions(run, metric) and any(p.metrics and p.status == "ok" for p in run.points):
        return RankTable()
    standings, text, html = find_standings(
        {run.id: run}, {metric: 1}, {metric: direction}, group_by_tag, confidence=confidence
    )
    rankings = standings["rankings"]
    return RankTable(
        (entry for ranking in rankings for entry in entries_of(ranking)),
        (Unranked.from_dict(each | absent) for each in rankings for absent in each["unranked"]),
        standings["warnings"],
        text,
        html,
    )


def aggregate_score(
    run: Run,
    weights: Mapping[str, float],
    *,
    method: Scoring = "min_max",
    group_by_tag: str = "framework",
    directions: Mapping[str, Direction] | None = None,
) -> dict[str, float]:
    """A score from 0 to 1 for each contender that can be given one, in order of appearance.

    "geometric" keeps the size of gaps, and under it a newcomer cannot reorder the others.
    """
    if not run.points:
        return {}
    if not weights:
        raise ValueError("weights names no metric")
    standings, *_ = find_standings({run.id: run}, weights, directions, group_by_tag, method=method)
    score = standings["score"]
    if score is None and standings["means"]:
        raise ValueError("a geometric mean needs a metric whose values are above zero")
    messages = standings["warnings"]
    if score:
        messages += [
            f"{each['label']} has no score: {each['reason']}" for each in score["unranked"]
        ]
    for message in messages:
        warnings.warn(message, stacklevel=2)
    entries = sorted(score["entries"] if score else [], key=lambda entry: entry["contender"])
    return {entry["label"]: entry["value"] for entry in entries}
