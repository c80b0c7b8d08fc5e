"""Verdicts on two commands under noise, beside hyperfine with Welch's test."""

import json
import statistics
import time

from harness import (
    SCORE_HEADINGS,
    Trial,
    hyperfine_times,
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


def work(kind: str, steps: float) -> str:
    return f"{program('work')} {kind} {round(steps)}"


def sized_pair(kind: str, seconds: float, slowdown: float) -> tuple[str, str]:
    """Two commands whose whole times, with start-up, are `seconds` and `slowdown` more."""
    probe_steps = 10_000_000 if kind == "cpu" else 100_000
    idle_s, busy_s = map(
        statistics.median, hyperfine_times("-r", 40, work(kind, 0), work(kind, probe_steps))
    )
    step_s = (busy_s - idle_s) / probe_steps
    steps = (seconds - idle_s) / step_s
    return work(kind, steps), work(kind, steps + slowdown * seconds / step_s)


def tare_trial(pair: tuple[str, str]) -> Trial:
    began = time.monotonic()
    run = json.loads(output_of(program("tare"), "compare", "--json", "--max-time", 5, *pair))
    return Trial(run["comparisons"][0]["verdict"], time.monotonic() - began)


def peer_trial(pair: tuple[str, str]) -> Trial:
    began = time.monotonic()
    baseline, candidate = hyperfine_times("-w", 3, "-r", 20, *pair)
    p_value = stats.ttest_ind(baseline, candidate, equal_var=False).pvalue
    return Trial(verdict_of(p_value, sum(candidate) / sum(baseline)), time.monotonic() - began)


def main() -> None:
    cases = {
        "Identical, 10 ms": sized_pair("cpu", 0.010, 0),
        "1% slower, 10 ms": sized_pair("cpu", 0.010, 0.01),
        "5% slower, memory-bound, 30 ms": sized_pair("memory", 0.030, 0.05),
    }
    print_headings("Commands", "Tool", *SCORE_HEADINGS)
    with noisy_neighbour():
        for name, pair in cases.items():
            print_row(name, "tare", *score([tare_trial(pair) for _ in range(scaled(40))]))
            print_row("", "hyperfine", *score([peer_trial(pair) for _ in range(scaled(40))]))


if __name__ == "__main__":
    main()
