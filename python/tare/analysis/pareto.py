"""The Points that no other beats on every metric at once. See docs/analyze/ranking.md."""

import math
from array import array
from collections.abc import Iterable, Mapping

from tare import _native
from tare._arrays import pack
from tare.analysis._standings import Direction, direction_code
from tare.core._point import Point
from tare.core._run import MetricDef


def pareto_front(
    points: Iterable[Point],
    x_metric: str,
    y_metric: str,
    *more_metrics: str,
    metric_defs: Mapping[str, MetricDef] | None = None,
    directions: Mapping[str, Direction] | None = None,
) -> list[Point]:
    """In their order, without those that failed or lack a metric. A NaN is a ValueError.

    Each metric needs a direction, from `directions` or else from `metric_defs`.
    """
    metrics = (x_metric, y_metric, *more_metrics)
    candidates = [p for p in points if p.status == "ok" and all(m in p.metrics for m in metrics)]
    if not candidates:
        return []
    given = {name: each.direction for name, each in (metric_defs or {}).items()} | dict(
        directions or {}
    )
    codes = [direction_code(given.get(metric)) for metric in metrics]
    if 0 in codes:
        raise ValueError(
            f"nothing says whether lower or higher is better for {metrics[codes.index(0)]!r}; "
            "give metric_defs or directions"
        )
    values = pack(_value_of(point, metric) for point in candidates for metric in metrics)
    flags = _native.pareto_front(values, array("i", codes).tobytes())
    return [point for point, on_front in zip(candidates, flags, strict=True) if on_front]


def _value_of(point: Point, metric: str) -> float:
    value = point.metrics[metric].value
    if not math.isfinite(value):
        raise ValueError(f"{metric!r} of {point.name!r} is {value}")
    return value
