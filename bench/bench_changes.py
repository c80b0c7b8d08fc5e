"""Change points: F1 on labelled series, false alarms, steps found, and how the cost grows."""

import csv
import ctypes
import os
import statistics
import time
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import BUILD, QUICK, print_headings, print_row, scaled
from series_families import NOISE, PATTERNS, Family, Series, add_steps

MARGIN = 5
BINSEG_CUTS = 5
LIBRARY = ctypes.CDLL(str(BUILD / "libtare.so"))
RANDOM = np.random.default_rng(2024)


class Changes(ctypes.Structure):
    """The first fields of tare_changes. Each item begins with its index."""

    _fields_ = (
        ("count", ctypes.c_size_t),
        ("items", ctypes.POINTER(ctypes.POINTER(ctypes.c_size_t))),
    )


def find_changes(values: Series) -> list[int]:
    values, found = np.ascontiguousarray(values, float), ctypes.POINTER(Changes)()
    pointer, length = ctypes.c_void_p(values.ctypes.data), ctypes.c_size_t(len(values))
    if LIBRARY.tare_find_changes(ctypes.byref(found), pointer, length, None) != 0:
        raise RuntimeError("tare_find_changes failed")
    indexes = [found[0].items[i][0] for i in range(found[0].count)]
    LIBRARY.tare_changes_free(found)
    return indexes


def binary_segmentation(values: Series) -> list[int]:
    """At TCPDBench's defaults (van den Burg and Williams, arXiv:2003.06222): on the standardised
    series, at most five changes of the mean, each of which must save 3 log n."""
    sums = np.concatenate([[0], np.cumsum((values - values.mean()) / values.std(ddof=1))])
    edges = [0, len(values)]

    def gain(start: int, cut: int, end: int) -> float:
        shift = (sums[end] - sums[cut]) / (end - cut) - (sums[cut] - sums[start]) / (cut - start)
        return float(shift**2 * (cut - start) * (end - cut) / (end - start))

    for _ in range(BINSEG_CUTS):
        parts = pairwise(sorted(edges))
        saved, cut = max((gain(a, cut, b), cut) for a, b in parts for cut in range(a + 1, b))
        if saved < 3 * np.log(len(values)):
            break
        edges.append(cut)
    return sorted(edges[2:])


def hits(labels: Iterable[int], found: Iterable[int]) -> int:
    """Labels that have a detection within the margin, each detection being used once."""
    unused, count = set(found), 0
    for label in sorted(labels):
        distance, nearest = min(((abs(label - at), at) for at in unused), default=(MARGIN + 1, 0))
        if distance <= MARGIN:
            unused.remove(nearest)
            count += 1
    return count


def f1(labellers: Sequence[set[int]], found: Iterable[int]) -> float:
    """TCPD's: every set gains index 0, precision is against the union, and recall is averaged."""
    detected, labelled = {0, *found}, [{0, *labels} for labels in labellers]
    precision = hits(set().union(*labelled), detected) / len(detected)
    recall = statistics.mean(hits(labels, detected) / len(labels) for labels in labelled)
    return 2 * precision * recall / (precision + recall)


def score_samples(folder: Path) -> None:
    labels: dict[tuple[str, str], list[set[int]]] = {}
    with (folder / "labels.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            indexes = {int(index) for index in row["indexes"].split(",") if index != "-"}
            labels.setdefault((row["file"], row["kind"]), []).append(indexes)

    print_headings("F1 on", "Labels", "tare", "Binary segmentation", "Reporting nothing")
    from_tcpd = []
    for (name, kind), labellers in labels.items():
        values = np.loadtxt(folder / name, delimiter=",", skiprows=1, usecols=1)
        answers: list[list[int]] = [find_changes(values), binary_segmentation(values), []]
        scores = [f1(labellers, found) for found in answers]
        print_row(name, kind, *(f"{score:.3f}" for score in scores))
        if name.startswith("tcpd-"):
            from_tcpd.append(scores)
    means = (f"{statistics.mean(column):.3f}" for column in zip(*from_tcpd, strict=True))
    print_row(f"Mean of the {len(from_tcpd)} from TCPD", "human", *means)


def false_alarms(family: Family, count: int, trials: int) -> str:
    alarms = sum(bool(find_changes(family(RANDOM, count))) for _ in range(trials))
    return f"{alarms / trials:.1%}"


def steps_found(family: Family, count: int, steps: int, size: float) -> str:
    trials, found, extra = scaled(200), 0, 0
    for _ in range(trials):
        values = family(RANDOM, count)
        places = add_steps(RANDOM, values, steps, size)
        detected = find_changes(values)
        found += hits(places, detected)
        extra += len(detected) - hits(places, detected)
    return f"{found / trials / steps:.0%} ({extra / trials:.2f})"


def score_families() -> None:
    lengths = (8, 20, 50, 200, 1000)
    print_headings("Pure noise with a change, by length", *map(str, lengths))
    for name, family in NOISE.items():
        print_row(name, *(false_alarms(family, count, scaled(1000)) for count in lengths))

    print("\nSteps are in deviations of the noise. In brackets: other changes per series.\n")
    print_headings(
        "Pattern", "With a change, of 60", "Of 200", "Of 1000", "Step of 4 found", "Step of 10"
    )
    for name, family in PATTERNS.items():
        alarms = (false_alarms(family, count, scaled(200)) for count in (60, 200, 1000))
        print_row(name, *alarms, *(steps_found(family, 200, 1, size) for size in (4, 10)))

    print()
    sizes = (1, 2, 3, 5, 8)
    print_headings("Steps found in normal noise, by size", *map(str, sizes))
    for count, steps in ((10, 1), (20, 1), (60, 1), (200, 1), (600, 5), (200, 12)):
        rates = (steps_found(NOISE["normal"], count, steps, size) for size in sizes)
        print_row(f"{steps} in {count} values", *rates)


def stepped(random: np.random.Generator, count: int) -> Series:
    values = random.normal(size=count)
    add_steps(random, values, count // 200, 5)
    return values


def cpu_seconds(values: Series) -> float:
    start = time.process_time()
    find_changes(values)
    return time.process_time() - start


def time_growth() -> None:
    print_headings("Cost", "10,000 values", "100,000 values", "Ratio")
    families = {"noise": NOISE["normal"], "steps": stepped, "random walk": PATTERNS["random walk"]}
    for name, family in families.items():
        short, long = (
            min(cpu_seconds(values) for _ in range(1 if QUICK else 5))
            for values in (family(RANDOM, 10_000), family(RANDOM, 100_000))
        )
        print_row(name, f"{short * 1e3:.1f} ms", f"{long * 1e3:.1f} ms", f"{long / short:.1f}×")


def main() -> None:
    if samples := os.environ.get("TARE_SAMPLES"):
        score_samples(Path(samples) / "history")
    else:
        print("No F1: set TARE_SAMPLES to a folder whose history/ has series and labels.tsv.")
    print()
    score_families()
    print()
    time_growth()


if __name__ == "__main__":
    main()
