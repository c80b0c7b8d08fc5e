"""The Python package's own costs, beside calibrax's."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from calibrax.profiling import TimingCollector as TheirCollector
from harness import output_of, print_headings, print_row, scaled
from tare.profiling import TimingCollector

BATCHES = 20_000
LOOPS: dict[str, tuple[object, dict[str, Any]]] = {
    "plain": (0, {}),
    "with `count_fn`": ({"image": [0]}, {"count_fn": lambda batch: len(batch["image"])}),
    "with `process_fn`": (0, {"process_fn": lambda batch: batch}),
}


def loop_seconds(collector: Any, batch: object, options: dict[str, Any]) -> float:
    """The whole call, with building its result, for each batch."""
    batches = iter([batch] * BATCHES)
    began = time.perf_counter()
    collector().measure_iteration(batches, **options)
    return (time.perf_counter() - began) / BATCHES


def import_seconds(module: str) -> float:
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return float(output_of(sys.executable, "-c", code))


def print_pair(
    name: str, ours: Callable[[], float], theirs: Callable[[], float], rounds: int, unit: str
) -> None:
    pairs = [(ours(), theirs()) for _ in range(scaled(rounds))]
    factor = {"ns": 1e9, "ms": 1e3}[unit]
    medians = (
        f"{statistics.median(side) * factor:,.0f} {unit}" for side in zip(*pairs, strict=True)
    )
    print_row(name, *medians, f"{statistics.median(a / b for a, b in pairs):.2f}")


def main() -> None:
    print_headings("Python", "tare", "calibrax", "Median ratio")
    for name, loop in LOOPS.items():
        ours, theirs = (
            partial(loop_seconds, each, *loop) for each in (TimingCollector, TheirCollector)
        )
        print_pair(f"`measure_iteration` per batch, {name}", ours, theirs, 200, "ns")
    ours, theirs = (partial(import_seconds, name) for name in ("tare", "calibrax.profiling"))
    print_pair("Import", ours, theirs, 10, "ms")


if __name__ == "__main__":
    main()
