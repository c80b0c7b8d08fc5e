"""How merging grows with the ranks, and a page with the store."""

import json
import random
import tempfile
from pathlib import Path
from typing import Any

from harness import output_of, print_headings, print_row, program

SECONDS = {"time": {"name": "time", "unit": "s", "direction": "lower"}}


def write_runs(path: Path, runs: list[dict[str, Any]]) -> Path:
    common = {"timestamp": "2026-01-01T00:00:00Z", "metric_defs": SECONDS}
    path.write_text(
        "".join(json.dumps({"id": f"r{at}"} | common | run) + "\n" for at, run in enumerate(runs))
    )
    return path


def seconds_of(*words: object) -> float:
    line = " ".join(map(str, (program("tare"), *words)))
    run = json.loads(output_of(program("tare"), "run", "--json", "-r", 3, line))
    return float(run["points"][0]["metrics"]["time"]["value"])


def rank_run(rank: int, size: int) -> dict[str, Any]:
    time = {"value": 1.5, "samples": [random.uniform(1, 2) for _ in range(200)]}
    point = {"name": "train", "scenario": "pipeline", "metrics": {"time": time}}
    return {"job": {"id": "j", "rank": rank, "size": size}, "points": [point]}


def stored_run(metrics: int) -> dict[str, Any]:
    names = ["time", *(f"m{number}" for number in range(1, metrics))]
    points = [
        {
            "name": f"b{at}",
            "scenario": "",
            "metrics": {name: {"value": random.gauss(1, 0.02)} for name in names},
        }
        for at in range(100)
    ]
    return {"points": points}


def main(folder: Path) -> None:
    print_headings("Ranks of 200 steps", "`tare merge`", "For each rank")
    for size in (256, 1024, 4096, 16384):
        seconds = seconds_of(
            "merge", write_runs(folder / "ranks", [rank_run(rank, size) for rank in range(size)])
        )
        print_row(f"{size:,}", f"{seconds:.2f} s", f"{1e6 * seconds / size:.0f} µs")
    print()
    print_headings("Metrics of 100 benchmarks in 1,000 runs", "`tare report`", "Page")
    for metrics in (1, 10):
        store, page = folder / f"store{metrics}", folder / "page.html"
        output_of(
            program("tare"),
            "import",
            write_runs(folder / "runs", [stored_run(metrics) for _ in range(1000)]),
            "--store",
            store,
        )
        seconds = seconds_of("report", store, "-o", page)
        print_row(str(metrics), f"{seconds:.2f} s", f"{page.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
