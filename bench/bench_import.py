"""Importing takes time and memory in proportion to the file, up to 200 MB."""

import json
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import QUICK, output_of, print_headings, print_row, program

SIZES_MB = (2, 20) if QUICK else (20, 200)
noise = random.Random(1)

# llama-bench repeats every setting on each line.
LLAMA_SETTINGS = {
    "build_commit": "abc1234",
    "build_number": 6000,
    "cpu_info": "A CPU with 16 cores",
    "gpu_info": "A GPU",
    "backends": "CUDA",
    "model_filename": "/models/llama-1b-q4_0.gguf",
    "model_type": "llama 1B Q4_0",
    "model_size": 700000000,
    "model_n_params": 1200000000,
    "n_batch": 2048,
    "n_ubatch": 512,
    "n_threads": 8,
    "cpu_mask": "0x0",
    "poll": 50,
    "cpu_strict": False,
    "type_k": "f16",
    "type_v": "f16",
    "n_gpu_layers": 99,
    "split_mode": "layer",
    "main_gpu": 0,
    "no_kv_offload": False,
    "flash_attn": False,
    "tensor_split": "0.00",
    "use_mmap": True,
    "embeddings": False,
    "n_depth": 0,
    "n_gen": 0,
    "test_time": "2026-01-02T03:04:05Z",
}


def seconds() -> float:
    return noise.lognormvariate(-7, 0.1)


def google_json(row: int) -> str:
    name = f"BM_case/{row // 10}"
    fields = {"name": name, "run_name": name, "run_type": "iteration", "iterations": 1000}
    times = {"real_time": seconds(), "cpu_time": seconds(), "time_unit": "s"}
    return json.dumps(fields | times, indent=2)


def hyperfine(row: int) -> str:
    return json.dumps({"command": f"case {row}", "times": [seconds() for _ in range(1000)]})


def llama(row: int) -> str:
    samples = [int(seconds() * 1e12) for _ in range(20)]
    return json.dumps(
        LLAMA_SETTINGS | {"n_prompt": row + 1, "avg_ns": samples[0], "samples_ns": samples}
    )


def tare_point(row: int) -> str:
    time = {"value": seconds(), "samples": [seconds() for _ in range(30)]}
    return json.dumps({"name": f"case {row}", "scenario": "s", "metrics": {"time": time}})


def go(row: int) -> str:
    return f"BenchmarkCase{row // 20}-8 \t 1000\t {seconds() * 1e9:.1f} ns/op\t 64 B/op"


def table(row: int) -> str:
    return f"case {row // 50},cuda,{seconds() * 1e3:.6f},{1 / seconds():.2f}"


# The text before the rows, a row, and the text between and after them.
FORMATS: dict[str, tuple[str, Callable[[int], str], str, str]] = {
    "Google Benchmark JSON": ('{"context": {}, "benchmarks": [', google_json, ",\n", "]}"),
    "hyperfine": ('{"results": [', hyperfine, ",\n", "]}"),
    "llama-bench": ("", llama, "\n", "\n"),
    "Run": ('{"id": "a", "timestamp": "2026-01-01T00:00:00", "points": [', tare_point, ",", "]}"),
    "Go": ("", go, "\n", "\nPASS\n"),
    "CSV": ("name,backend,time (ms),items_per_s\n", table, "\n", "\n"),
}


def write(path: Path, name: str, size_mb: int) -> None:
    start, make_row, between, end = FORMATS[name]
    with path.open("w") as file:
        written, row = file.write(start + make_row(0)), 1
        while written < size_mb * 1e6:
            written += file.write(between + make_row(row))
            row += 1
        file.write(end)


def cost(path: Path) -> tuple[float, float]:
    """CPU seconds and peak bytes of importing the file into a new store."""
    command = f"{program('tare')} import {path} --store {path.parent / 'store'}"
    run = json.loads(output_of(program("tare"), "run", "--json", "-r", 1, "-w", 0, command))
    shutil.rmtree(path.parent / "store")
    metrics = run["points"][0]["metrics"]
    return metrics["cpu_time"]["value"], metrics["peak_rss_bytes"]["value"]


def main() -> None:
    small, large = SIZES_MB
    growth = f"at {large // small} times the size"
    print_headings("Format", f"CPU time, {large} MB", growth, f"Peak memory, {large} MB", growth)
    with tempfile.TemporaryDirectory() as folder:
        for name in FORMATS:
            costs = []
            for size_mb in SIZES_MB:
                write(Path(folder, "results"), name, size_mb)
                costs.append(cost(Path(folder, "results")))
            (small_s, small_bytes), (large_s, large_bytes) = costs
            print_row(
                name,
                f"{large_s:.1f} s",
                f"{large_s / small_s:.1f}×",
                f"{large_bytes / 1e6:.0f} MB",
                f"{large_bytes / small_bytes:.1f}×",
            )


if __name__ == "__main__":
    main()
