"""Verdicts on real programs under heavy load: tare with and without --together, and hyperfine.

A full run takes two hours. TARE_BENCH_CASES, a regular expression, chooses among the cases.
"""

import json
import math
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import real_programs
from harness import (
    hyperfine_times,
    noisy_neighbour,
    output_of,
    print_headings,
    print_row,
    program,
    scaled,
    verdict_of,
)
from real_programs import Pair
from scipy import stats

NEIGHBOURS = 3
TRIALS, BISECTIONS = 40, 20
COMMITS, STEP = 32, 0.08
GATE = 0.02
QUIET_S, MEASURABLE_CHANGE = 30, 0.3


@dataclass(frozen=True)
class Case:
    name: str
    make_pair: Callable[[float], Pair]
    change: float
    budget_s: float
    is_gated: bool = False
    trials: int = TRIALS
    others_trials: int = 3


CASES = [
    Case("gzip, identical", real_programs.gzip, 0, 10, is_gated=True, others_trials=10),
    Case("gzip, 3% slower", real_programs.gzip, 0.03, 10, others_trials=10),
    Case("gzip, 1% slower", real_programs.gzip, 0.01, 20),
    Case("Python, identical", real_programs.python_script, 0, 10),
    Case("Python, 3% slower", real_programs.python_script, 0.03, 20),
    Case("xz -T2, identical", real_programs.xz, 0, 10),
    Case("xz -T2, 5% slower", real_programs.xz, 0.05, 30),
    Case("PyTorch, identical", real_programs.pytorch_script, 0, 60, trials=3, others_trials=1),
    Case("PyTorch, 5% slower", real_programs.pytorch_script, 0.05, 60, trials=3, others_trials=1),
    Case("Working set 4 times as large", real_programs.working_set, 3, 10, trials=10),
]


@dataclass(frozen=True)
class Finding:
    verdict: str
    passed: bool
    ratio: float
    lower: float
    upper: float


def tare_trial(case: Case, pair: Pair, *options: str) -> Finding:
    gate = [f"--fail-above={GATE}"] if case.is_gated else []
    command = [program("tare"), "compare", "--json", f"--max-time={case.budget_s}", *gate, *options]
    found = json.loads(subprocess.run([*command, *pair], capture_output=True).stdout)
    headline = found["comparisons"][0]
    bounds = headline.get("lower", math.nan), headline.get("upper", math.nan)
    return Finding(
        headline["verdict"], headline.get("gate") == "passed", headline["ratio"], *bounds
    )


def hyperfine_trial(case: Case, pair: Pair) -> Finding:
    """A run of each is the warm-up, and says how many more fit the budget."""
    pair_s = sum(map(real_programs.seconds_of, pair))
    old, new = hyperfine_times("-r", max(2, round(case.budget_s / pair_s) - 1), *pair)
    test, base = stats.ttest_ind(new, old, equal_var=False), statistics.mean(old)
    ratio = statistics.mean(new) / base
    lower, upper = (1 + bound / base for bound in test.confidence_interval())
    return Finding(verdict_of(test.pvalue, ratio), upper <= 1 + GATE, ratio, lower, upper)


def score(case: Case, truth: float, trials: int, trial: Callable[[], Finding]) -> list[str]:
    began = time.monotonic()
    findings = [trial() for _ in range(trials)]
    each_s = (time.monotonic() - began) / trials
    verdicts = [each.verdict for each in findings]
    return [
        str(trials),
        *(str(verdicts.count(name)) for name in ("worse", "better", "same", "inconclusive")),
        str(sum(each.passed for each in findings)) if case.is_gated else "",
        str(sum(each.lower <= truth <= each.upper for each in findings)),
        f"{statistics.median(each.ratio for each in findings) - 1:+.1%}",
        f"{each_s:.0f} s",
    ]


def ratio_when_quiet(case: Case) -> float:
    """Even an idle virtual machine is too noisy to time 1% directly. Added work takes time in
    proportion, so more of it is timed, and the effect scaled down."""
    if not case.change:
        return 1
    change = max(case.change, MEASURABLE_CHANGE)
    effect = real_programs.ratio_alone(case.make_pair(change), QUIET_S) - 1
    return 1 + effect * case.change / change


def run_case(case: Case) -> None:
    pair, truth = case.make_pair(case.change), ratio_when_quiet(case)
    others = min(case.others_trials, scaled(case.others_trials))
    tools: dict[str, tuple[int, Callable[[], Finding]]] = {
        "tare --together": (scaled(case.trials), lambda: tare_trial(case, pair, "--together")),
        "tare": (others, lambda: tare_trial(case, pair)),
        "hyperfine": (others, lambda: hyperfine_trial(case, pair)),
    }
    heading = [f"{case.name}, {case.budget_s} s", f"{truth - 1:+.1%}"]
    with noisy_neighbour(NEIGHBOURS):
        for tool, (trials, trial) in tools.items():
            print_row(*heading, tool, *score(case, truth, trials, trial))
            heading = ["", ""]


def bisect(folder: Path, culprit: int) -> str:
    """Each commit has gzip's input, which grows at the culprit."""
    git = ["git", "-C", folder, "-c", "user.name=bench", "-c", "user.email=bench@localhost"]
    output_of(*git, "init")
    for index in range(COMMITS + 1):
        size = round(real_programs.GZIP_BYTES * (1 + STEP * (index >= culprit)))
        (folder / "input").write_bytes(real_programs.text_of(size).read_bytes())
        output_of(*git, "add", "input")
        output_of(*git, "commit", "--allow-empty", "-m", index)
    wanted = output_of(*git, "rev-parse", f"HEAD~{COMMITS - culprit}").strip()
    command = [program("tare"), "bisect", "--json", "--together", f"HEAD~{COMMITS}", "HEAD"]
    done = subprocess.run([*command, "gzip -6 -c input"], cwd=folder, capture_output=True)
    found = json.loads(done.stdout)
    return (
        "right"
        if found["culprit"] == wanted
        else "unsure"
        if found["outcome"] == "unsure"
        else "wrong"
    )


def run_bisections() -> None:
    began, outcomes = time.monotonic(), []
    with noisy_neighbour(NEIGHBOURS):
        for culprit in random.Random(1).sample(range(1, COMMITS + 1), scaled(BISECTIONS)):
            with tempfile.TemporaryDirectory() as folder:
                outcomes.append(bisect(Path(folder), culprit))
    each_s = (time.monotonic() - began) / len(outcomes)
    print(
        f"\nBisection: {outcomes.count('right')} right, {outcomes.count('unsure')} unsure and "
        f"{outcomes.count('wrong')} wrong, in {each_s:.0f} s each."
    )


def main() -> None:
    chosen = re.compile(os.environ.get("TARE_BENCH_CASES", ""))
    verdicts = "Worse", "Better", "Same", "Inconclusive"
    columns = "Passed 2%", "Interval held", "Median change", "Mean time"
    print_headings("Case, budget", "Alone", "Tool", "Trials", *verdicts, *columns)
    for case in CASES:
        if chosen.search(case.name):
            run_case(case)
    if chosen.search("Bisection"):
        run_bisections()


if __name__ == "__main__":
    main()
