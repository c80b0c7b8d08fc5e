"""The estimate against the measurement, on shapes that did not calibrate it; and peak memory."""

import json
import statistics
from multiprocessing import Pool

from harness import QUICK, output_of, print_headings, print_row, program
from tare.quantization import SpeedAnalyzer

SHAPES = [(384, 1536), (768, 3072), (2048, 2048), (4096, 4096), (11008, 4096)]


def find_errors(batch: int, threads: int) -> list[list[float]]:
    """By shape and scheme."""
    SpeedAnalyzer.estimate_speed_improvement("fp32", batch=batch, threads=threads)
    return [
        [
            abs(SpeedAnalyzer.estimate_speed_improvement(scheme, shape, batch, threads) / found - 1)
            for scheme, found in SpeedAnalyzer.compare_schemes(
                shape=shape, batch=batch, threads=threads, max_time=1
            ).items()
        ]
        for shape in SHAPES
    ]


def print_errors(batch: int, threads: int) -> None:
    """Each trial has a new process, and so a new calibration."""
    with Pool(1, maxtasksperchild=1) as pool:
        trials = pool.starmap(find_errors, [(batch, threads)] * (1 if QUICK else 5), chunksize=1)
    errors = [error for trial in trials for shape in trial for error in shape]
    print_row(
        str(batch),
        str(threads),
        f"{statistics.median(errors):.0%}",
        f"{statistics.mean(error <= 0.25 for error in errors):.0%}",
        ", ".join(str(sum(max(shape) <= 0.25 for shape in trial)) for trial in trials),
    )


def main() -> None:
    print_headings(
        "Batch", "Threads", "Median error", "Within 25%", "Shapes with all ten within 25%, by trial"
    )
    for batch, threads in ((1, 1), (32, 1), (1, 2)):
        print_errors(batch, threads)
    print()
    print_headings("`tare quant --shape`", "Peak memory", "Time")
    for shape in ("4096x4096", "11008x4096", "128256x8192"):
        run = output_of(
            program("tare"), "watch", "--json", "--", program("tare"), "quant", "-s", shape
        )
        metrics = json.loads(run)["points"][0]["metrics"]
        peak_mib = metrics["peak_memory_bytes"]["value"] / 2**20
        print_row(shape, f"{peak_mib:.0f} MiB", f"{metrics['time']['value']:.1f} s")


if __name__ == "__main__":
    main()
