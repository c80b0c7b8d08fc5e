"""Verdicts on two functions under noise, beside Google Benchmark with random interleaving."""

import json
import statistics

from harness import (
    SCORE_HEADINGS,
    Trial,
    noisy_neighbour,
    output_of,
    print_headings,
    print_row,
    program,
    scaled,
    score,
    verdict_of,
)
from scipy import stats

# Name: kind, the baseline's steps, the candidate's steps, one in how many of its calls is slow.
# The calls of the last two fill a sample each, so that batching cannot average the slow ones in.
CASES = {
    "Identical, CPU-bound": ("cpu", 10_000, 10_000, 0),
    "Identical, memory-bound": ("memory", 200, 200, 0),
    "1% slower, CPU-bound": ("cpu", 10_000, 10_100, 0),
    "1% slower, memory-bound": ("memory", 200, 202, 0),
    "A tenth twice as slow, the rest equal": ("cpu", 60_000, 60_000, 10),
    "A tenth twice as slow, the rest 2% faster": ("cpu", 60_000, 58_800, 10),
}


def tare_trials(case: tuple[object, ...]) -> list[Trial]:
    lines = output_of(program("function_trials"), *case, scaled(200)).splitlines()
    return [Trial(verdict, float(seconds)) for verdict, seconds in map(str.split, lines)]


def peer_trial(case: tuple[object, ...]) -> Trial:
    """Ten repetitions of 10 ms a side, and the U test on CPU time."""
    report = output_of(
        program("function_peer"),
        "--benchmark_repetitions=10",
        "--benchmark_min_time=0.01",
        "--benchmark_enable_random_interleaving=true",
        "--benchmark_format=json",
        *case,
    )
    rows = [row for row in json.loads(report)["benchmarks"] if row["run_type"] == "iteration"]
    baseline, candidate = (
        [row["cpu_time"] for row in rows if row["name"] == f"side/{side}"] for side in (0, 1)
    )
    ratio = statistics.median(candidate) / statistics.median(baseline)
    # Only its timed repetitions count, not its start-up or its search for a batch length.
    seconds = sum(row["real_time"] * row["iterations"] for row in rows) * 1e-9
    return Trial(verdict_of(stats.mannwhitneyu(baseline, candidate).pvalue, ratio), seconds)


def main() -> None:
    print_headings("Functions", "Tool", *SCORE_HEADINGS)
    with noisy_neighbour():
        for name, case in CASES.items():
            print_row(name, "tare", *score(tare_trials(case)))
            print_row("", "Google Benchmark", *score([peer_trial(case) for _ in range(scaled(40))]))


if __name__ == "__main__":
    main()
