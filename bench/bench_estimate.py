"""The estimate against the measurement, on shapes that did not calibrate it; and peak memory."""

import json
import statistics
import tempfile
from multiprocessing import Pool
from typing import IO

import numpy as np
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


def write_model(file: IO[bytes], layers: int) -> None:
    weights = np.random.default_rng(1).standard_normal((4096, 4096)).astype(np.float16)
    header = {
        f"layer{at}.weight": {
            "dtype": "F16",
            "shape": weights.shape,
            "data_offsets": [at * weights.nbytes, (at + 1) * weights.nbytes],
        }
        for at in range(layers)
    }
    text = json.dumps(header).encode()
    file.writelines([len(text).to_bytes(8, "little"), text, *[weights.tobytes()] * layers])
    file.flush()


def print_cost(label: str, *arguments: str) -> None:
    run = output_of(program("tare"), "watch", "--json", "--", program("tare"), "quant", *arguments)
    metrics = json.loads(run)["points"][0]["metrics"]
    peak_mib = metrics["peak_memory_bytes"]["value"] / 2**20
    print_row(label, f"{peak_mib:.0f} MiB", f"{metrics['time']['value']:.1f} s")


def main() -> None:
    print_headings(
        "Batch", "Threads", "Median error", "Within 25%", "Shapes with all ten within 25%, by trial"
    )
    for batch, threads in ((1, 1), (32, 1), (1, 2)):
        print_errors(batch, threads)
    print()
    print_headings("`tare quant` on", "Peak memory", "Time")
    for shape in ("4096x4096", "11008x4096", "128256x8192"):
        print_cost(shape, "--shape", shape)
    for layers in (2, 32):
        with tempfile.NamedTemporaryFile(suffix=".safetensors") as file:
            write_model(file, layers)
            print_cost(
                f"A model of {layers} layers of 4096x4096, {32 * layers:,} MiB in F16", file.name
            )


if __name__ == "__main__":
    main()
