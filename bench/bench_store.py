"""A trend and a check in a large store, in-process, beside calibrax's store."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

import calibrax.ci
import calibrax.core
import calibrax.storage
import numpy as np
import tare.ci
import tare.storage
from harness import print_headings, print_row, scaled
from tare.core import Metric, MetricDef, MetricDirection, Point, Run

BENCHMARKS, RUNS, TAGS = 100, scaled(1000), {"framework": "torch"}
DEFS = {"time": MetricDef(name="time", unit="s", direction=MetricDirection.LOWER)}


def runs(count: int) -> Iterator[Run]:
    random = np.random.default_rng(1)
    start = datetime(2026, 1, 1, tzinfo=timezone.utc)
    for number in range(count):
        times = np.exp(0.03 * random.standard_normal(BENCHMARKS)).tolist()
        points = tuple(
            Point(name=f"b{i}", scenario="", tags=TAGS, metrics={"time": Metric(value=value)})
            for i, value in enumerate(times)
        )
        when = start + timedelta(minutes=number)
        yield Run(id=f"r{number}", timestamp=when, branch="main", points=points, metric_defs=DEFS)


def tare_store(folder: Path, count: int) -> tare.storage.Store:
    store = tare.storage.Store(folder)
    for run in runs(count):
        store.save(run)
    store.set_baseline(f"r{count - 2}")
    return store


def median_seconds(calls: list[Callable[[], object]], rounds: int) -> list[float]:
    """The calls take turns, so that drift falls on all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [statistics.median(each) for each in times]


def compare(case: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    our_s, their_s = median_seconds([ours, theirs], 9)
    print_row(case, f"{our_s * 1e3:.1f} ms", f"{their_s * 1e3:.1f} ms", f"{their_s / our_s:.3g}×")


def main(folder: Path) -> None:
    ours, larger = tare_store(folder / "tare", RUNS), tare_store(folder / "larger", 10 * RUNS)
    theirs = calibrax.storage.Store(folder / "calibrax")
    for run in runs(RUNS):
        theirs.save(calibrax.core.Run.from_dict(run.to_dict()))
    theirs.set_baseline(f"r{RUNS - 2}")

    print_headings(f"{RUNS:,} runs of {BENCHMARKS} benchmarks", "tare", "calibrax", "Ratio")
    compare(
        "One benchmark's trend",
        lambda: ours.extract_trend("time", "b7", TAGS),
        lambda: theirs.extract_trend("time", "b7", TAGS),
    )
    compare("Check", tare.ci.CIGuard(ours).check, calibrax.ci.CIGuard(theirs).check)
    small_s, large_s = median_seconds([tare.ci.CIGuard(each).check for each in (ours, larger)], 101)
    print(f"\nWith {10 * RUNS:,} runs, tare's check takes {large_s / small_s:.2f}× as long.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
