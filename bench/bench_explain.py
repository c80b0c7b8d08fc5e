"""How often --explain names the right function, and the wrong one, beside `perf diff`.

A full run takes two hours. TARE_BENCH_CASES, a regular expression, chooses among the cases.
"""

import json
import os
import re
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, noisy_neighbour, output_of, print_headings, print_row, program, scaled

FORTY, RUN_S = program("forty_functions"), 0.1
WITHOUT_PERF = str(BUILD / "tests/programs/without_perf")
SCRIPT = Path(__file__).parent / "programs/explained.py"
CHANGED = {"c": "f04", "python": "tokenize", "pytorch": "aten::gelu"}


@dataclass(frozen=True)
class Case:
    added: float  # to the total
    cpu_s: float  # of profiled runs, on both sides together
    has_perf: bool
    trials: int = 10
    together: bool = False
    candidate: str = FORTY
    load: str = "c"


CASES = {
    "Identical, timer": Case(0, 5, False, 50),
    "Identical, perf events": Case(0, 5, True, 50),
    "Moved code, timer": Case(0, 5, False, 50, candidate=FORTY + "_moved"),
    "Moved code, perf events": Case(0, 5, True, 50, candidate=FORTY + "_moved"),
    "+5%, timer": Case(0.05, 20, False),
    "+2%, timer": Case(0.02, 60, False),
    "+1%, timer": Case(0.01, 240, False),
    "+2%, perf events": Case(0.02, 12, True),
    "+1%, perf events": Case(0.01, 30, True),
    "+5%, timer, --together": Case(0.05, 20, False, together=True),
    "+2%, perf events, --together": Case(0.02, 12, True, together=True),
    "Python +2%, perf events": Case(0.02, 30, True, load="python"),
    "A PyTorch operator +5%, timer": Case(0.05, 60, False, load="pytorch"),
}


def calibrate() -> tuple[int, float]:
    """The rounds of a run, and the share of `f04`. Both are found without the profiler."""
    round_s = min(float(output_of(FORTY, 100).split()[0]) for _ in range(5))
    sides = f"{FORTY} 50", f"{FORTY} 50 10"
    found = json.loads(output_of(program("tare"), "compare", "--json", "--together", *sides))
    return round(RUN_S / round_s) + 1, (found["comparisons"][0]["ratio"] - 1) / 10


def explain(case: Case, sides: list[str]) -> tuple[list[str], float]:
    pairs = int(case.cpu_s / (2.4 * RUN_S))
    budget = ["--max-runs", pairs, "--max-time", "10min"] if case.added else ["--runs", 2]
    options = ["--json", "--explain", *budget, *["--together"] * case.together]
    words = [program("tare"), "compare", *options, *sides]
    if case.load != "c":
        words = [sys.executable, SCRIPT, case.load, case.added, case.cpu_s]
    found = json.loads(output_of(*[WITHOUT_PERF] * (not case.has_perf), *words))
    return [each["name"] for each in found["attribution"]], found["explanations"][0]["seconds"]


def top_of_perf_diff(case: Case, sides: list[str]) -> str:
    """One recording of each side at 4 kHz, with the same CPU time in all."""
    with tempfile.TemporaryDirectory() as folder:
        for index, side in enumerate(sides):
            name, rounds, extra = side.split()
            longer = int(int(rounds) * case.cpu_s / (2 * RUN_S))
            output_of("perf", "record", "-F", 4000, "-o", f"{folder}/{index}", name, longer, extra)
        rows = output_of("perf", "diff", "-s", "symbol", f"{folder}/0", f"{folder}/1")
    return str(re.findall(r"\[\.\] (\S+)", rows)[0])


def print_case(title: str, case: Case, sides: list[str]) -> None:
    trials = scaled(case.trials)
    has_peer = case.has_perf and case.added and not case.together and case.load == "c"
    peer_trials = trials if has_peer else 0
    with ThreadPoolExecutor(2) as pool:
        ours = list(pool.map(explain, [case] * trials, [sides] * trials))
        theirs = list(pool.map(top_of_perf_diff, [case] * peer_trials, [sides] * peer_trials))
    right = CHANGED[case.load] if case.added else None
    print_row(
        title,
        f"{case.cpu_s:g} s",
        str(trials),
        str(sum(names == [right] and spent <= case.cpu_s for names, spent in ours))
        if right
        else "",
        str(sum(any(each != right for each in names) for names, _ in ours)),
        f"{statistics.median(spent for _, spent in ours):.1f} s",
        f"{theirs.count('f04')} of {peer_trials}" if theirs else "",
    )


def main() -> None:
    rounds, share = calibrate()
    print(f"`f04` has {share:.1%} of the time.\n")
    print_headings(
        "Case",
        "Budget",
        "Trials",
        "Named alone",
        "Named another",
        "Median used",
        "`perf diff`'s top row",
    )
    with noisy_neighbour():
        for title, case in CASES.items():
            if not re.search(os.environ.get("TARE_BENCH_CASES", ""), title):
                continue
            print_case(
                title,
                case,
                [f"{FORTY} {rounds} 0", f"{case.candidate} {rounds} {case.added / share}"],
            )


if __name__ == "__main__":
    main()
