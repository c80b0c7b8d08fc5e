"""Memory of a known size, as tare and calibrax see it. Sizes are in MiB."""

import mmap
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import calibrax.profiling
import tare.profiling
from harness import print_headings, print_row, scaled

MIB = 2**20
MADV_POPULATE_WRITE = 23


def resident(mebibytes: int, sharing: int = mmap.MAP_PRIVATE) -> mmap.mmap:
    return mmap.mmap(-1, mebibytes * MIB, sharing | mmap.MAP_ANONYMOUS | mmap.MAP_POPULATE)


def temporary(_: object = None) -> None:
    """Huge pages make it appear and vanish in milliseconds."""
    with mmap.mmap(-1, 200 * MIB, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        memory.madvise(MADV_POPULATE_WRITE)
        time.sleep(0.005)


def workers(common: mmap.mmap, work: Callable[[mmap.mmap], object]) -> None:
    """Four, each of which holds what `work` returns for a second."""
    for _ in range(4):
        if os.fork() == 0:
            _held = work(common)
            time.sleep(1)
            os._exit(0)
    for _ in range(4):
        os.wait()


def read_all(common: mmap.mmap) -> mmap.mmap:
    common.find(b"absent")
    return resident(50)


def overwrite_half(common: mmap.mmap) -> None:
    for at in range(0, len(common) // 2, mmap.PAGESIZE):
        common[at] = 1


def family(sharing: int, work: Callable[[mmap.mmap], object]) -> None:
    with resident(100, sharing) as common:
        workers(common, work)


def analyzed(package: Any) -> float:
    return float(package.MemoryOptimizer().analyze_pipeline_memory(temporary, None).peak_usage_mb)


def monitored(job: Callable[[], None], package: Any) -> float:
    with package.ResourceMonitor() as monitor:
        time.sleep(0.01)
        job()
    return float(monitor.summary.peak_rss_mb - monitor.samples[0].rss_mb)


def main() -> None:
    cases: list[tuple[str, int, Callable[[Any], float]]] = [
        ("A temporary held for 5 ms, by `MemoryOptimizer`", 200, analyzed),
        ("The same, by `ResourceMonitor`", 200, partial(monitored, temporary)),
    ]
    for name, sharing, work in (
        ("Four workers of 50, and 100 from before the fork", mmap.MAP_PRIVATE, read_all),
        ("Four workers of 50, and 100 of shared memory", mmap.MAP_SHARED, read_all),
        ("Four workers that each overwrite half of 100", mmap.MAP_PRIVATE, overwrite_half),
    ):
        cases.append((name, 300, partial(monitored, partial(family, sharing, work))))

    print_headings("Peak added", "Known", "tare: median (range)", "Worst error", "calibrax")
    for name, known, measure in cases:
        pairs = [(measure(tare.profiling), measure(calibrax.profiling)) for _ in range(scaled(10))]
        ours, theirs = (
            f"{statistics.median(side):.0f} ({min(side):.0f} to {max(side):.0f})"
            for side in zip(*pairs, strict=True)
        )
        worst = max(abs(found / known - 1) for found, _ in pairs)
        print_row(name, str(known), ours, f"{worst:.1%}", theirs)


if __name__ == "__main__":
    main()
