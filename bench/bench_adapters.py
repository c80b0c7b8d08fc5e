"""Unedited benchmarks of Google Benchmark and pytest-benchmark under noise: compared by tare, and
by their own tools in the same time. TARE_BENCH_CASES, a regular expression, chooses among the two.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import bench_suites
from bench_suites import NONE, print_trials
from harness import noisy_neighbour, program, scaled

TESTS = Path(__file__).with_name("programs") / "test_library.py"
TEST_COUNT, TRIALS, PEER_TRIALS = 10, 20, 5
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
# Half of the loss, as a user who wanted to catch it would choose.
PEER_THRESHOLD = 0.025


def worse_in(folder: Path, old: str, new: str, slower: int) -> list[str]:
    sides = f"SLOWER={NONE} {old}", f"SLOWER={slower:02} {new}"
    command = [program("tare"), "compare", "--json", "--suite", *sides]
    findings = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
    return [each["name"] for each in findings["comparisons"] if each["verdict"] == "worse"]


def google_by_tare(folder: Path, slower: int) -> set[int]:
    old, new = bench_suites.fresh_copies(folder, "suite_peer")
    return {int(name.partition("/")[2]) for name in worse_in(folder, old, new, slower)}


def number_of(name: str) -> int:
    return re.findall(r'^    "(\w+)": \(', TESTS.read_text(), re.MULTILINE).index(name[11:-1])


def pytest_by_tare(folder: Path, slower: int) -> set[int]:
    shutil.copy(TESTS, folder)
    line = " ".join(PYTEST)
    return set(map(number_of, worse_in(folder, line, line, slower)))


def pytest_by_itself(budget_s: float, folder: Path, slower: int) -> set[int]:
    """As --benchmark-compare-fail=min:2.5% does. The minimum is its steadiest figure."""
    shutil.copy(TESTS, folder)
    options = f"--benchmark-max-time={budget_s / 2 / TEST_COUNT}", "--benchmark-json=out.json"

    def minima(slowed: int) -> list[float]:
        environment = os.environ | {"SLOWER": str(slowed)}
        subprocess.run([*PYTEST, *options], cwd=folder, env=environment, capture_output=True)
        results = json.loads((folder / "out.json").read_text())["benchmarks"]
        return [each["stats"]["min"] for each in results]

    pairs = enumerate(zip(minima(NONE), minima(slower), strict=True))
    return {number for number, (old, new) in pairs if new > old * (1 + PEER_THRESHOLD)}


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pytest keeps its rewritten plugins
    cases = {
        "Google Benchmark": (bench_suites.COUNT, 3, google_by_tare, bench_suites.peer),
        "pytest-benchmark": (TEST_COUNT, 5, pytest_by_tare, pytest_by_itself),
    }
    bench_suites.print_trial_headings()
    for name, (count, percent, ours, theirs) in cases.items():
        if not re.search(os.environ.get("TARE_BENCH_CASES", ""), name):
            continue
        change, slowed = f"One {percent}% slower", [i % count for i in range(scaled(TRIALS))]
        with noisy_neighbour():
            budget_s = print_trials("Identical", f"tare on {name}", ours, [NONE] * len(slowed))
            print_trials(change, f"tare on {name}", ours, slowed)
            peer = partial(theirs, budget_s)
            print_trials("Identical", name, peer, [NONE] * scaled(PEER_TRIALS))
            print_trials(change, name, peer, slowed[:: TRIALS // PEER_TRIALS])


if __name__ == "__main__":
    main()
