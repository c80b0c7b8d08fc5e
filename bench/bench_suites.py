"""Two copies of a suite of twenty under noise, beside Google Benchmark; and bisection."""

import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import QUICK, noisy_neighbour, print_headings, print_row, program, scaled, verdict_of
from scipy import stats

COUNT, NONE = 20, 99
COMMITS, PEER_S = 32, 75
# Google Benchmark overshoots its least time, which is CPU time, and the neighbour takes its share.
REPETITIONS, WALL_PER_MIN_TIME = 10, 1.875

# From a folder and the benchmark to slow, to those that were called worse.
Trial = Callable[[Path, int], set[int]]


def fresh_copies(folder: Path, name: str) -> list[str]:
    return [shutil.copy(program(name), f"{folder}/{side}") for side in ("old", "new")]


def ours(folder: Path, slower: int) -> set[int]:
    old, new = fresh_copies(folder, "suite_ours")
    sides = f"SLOWER={NONE} {old}", f"SLOWER={slower:02} {new}"
    done = subprocess.run(
        [program("tare"), "compare", "--json", "--suite", *sides], stdout=subprocess.PIPE
    )
    findings = json.loads(done.stdout)["comparisons"]
    return {int(each["tags"]["number"]) for each in findings if each["verdict"] == "worse"}


def peer_times(min_time_s: float, path: str, slower: int) -> list[list[float]]:
    options = [f"repetitions={REPETITIONS}", f"min_time={min_time_s}", "format=json"]
    options.append("enable_random_interleaving=true")
    command = [path, *(f"--benchmark_{option}" for option in options)]
    report = subprocess.check_output(command, env={**os.environ, "SLOWER": str(slower)})
    rows = [row for row in json.loads(report)["benchmarks"] if row["run_type"] == "iteration"]
    return [[row["cpu_time"] for row in rows if row["name"] == f"work/{i}"] for i in range(COUNT)]


def peer(budget_s: float, folder: Path, slower: int) -> set[int]:
    """The U test on CPU time for each benchmark, as its compare.py does."""
    min_time_s = budget_s / (2 * COUNT * REPETITIONS * WALL_PER_MIN_TIME)
    old, new = map(
        partial(peer_times, min_time_s), fresh_copies(folder, "suite_peer"), (NONE, slower)
    )
    verdicts = [
        verdict_of(stats.mannwhitneyu(a, b).pvalue, statistics.median(b) / statistics.median(a))
        for a, b in zip(old, new, strict=True)
    ]
    return {number for number, verdict in enumerate(verdicts) if verdict == "worse"}


def print_trial_headings() -> None:
    counts = "Trials", "With a false alarm", "Named", "Named alone"
    print_headings("Copies", "Tool", *counts, "Median time", "Longest")


def print_trials(case: str, name: str, trial: Trial, slowed: list[int]) -> float:
    """Gives the median time."""
    named = false_alarms = alone = 0
    seconds = []
    for slower in slowed:
        with tempfile.TemporaryDirectory() as folder:
            began = time.monotonic()
            worse = trial(Path(folder), slower)
            seconds.append(time.monotonic() - began)
        named += slower in worse
        alone += worse == {slower}
        false_alarms += bool(worse - {slower})
    is_identical = slowed[0] == NONE
    print_row(
        case,
        name,
        str(len(slowed)),
        str(false_alarms),
        *(["", ""] if is_identical else [str(named), str(alone)]),
        f"{statistics.median(seconds):.1f} s",
        f"{max(seconds):.1f} s",
    )
    return statistics.median(seconds)


def bisects_rightly(folder: Path, culprit: int) -> bool:
    """The build makes a fresh copy of the suite. All twenty are compared at the ends."""
    git = ["git", "-C", str(folder), "-c", "user.name=bench", "-c", "user.email=bench@localhost"]
    subprocess.run([*git, "init", "-q"], check=True)
    for index in range(COMMITS + 1):
        (folder / "slower").write_text(f"{NONE if index < culprit else culprit % COUNT:02}")
        subprocess.run([*git, "add", "slower"], check=True)
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", str(index)], check=True)
    command = [program("tare"), "bisect", "--json", f"HEAD~{COMMITS}", "HEAD", "--suite"]
    command += ["SLOWER=$(cat slower) ./bench", "--build", f"cp {program('suite_ours')} bench"]
    found = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    wanted = subprocess.check_output([*git, "rev-parse", f"HEAD~{COMMITS - culprit}"], text=True)
    return bool(found["culprit"] == wanted.strip())


def print_bisections(trials: int) -> None:
    began, right = time.monotonic(), 0
    for culprit in random.Random(1).sample(range(1, COMMITS + 1), trials):
        with tempfile.TemporaryDirectory() as folder:
            right += bisects_rightly(Path(folder), culprit)
    each_s = (time.monotonic() - began) / trials
    print(f"\nBisection found the commit in {right} of {trials} trials, in {each_s:.0f} s each.")


def main() -> None:
    print_trial_headings()
    with noisy_neighbour():
        print_trials("Identical", "tare", ours, [NONE] * scaled(COUNT))
        print_trials("One 3% slower", "tare", ours, list(range(0, COUNT, 9 if QUICK else 1)))
        if not QUICK:
            slowed = list(range(0, COUNT, 4))
            print_trials("One 3% slower", "Google Benchmark", partial(peer, PEER_S), slowed)
        print_bisections(scaled(10))


if __name__ == "__main__":
    main()
