"""The profiler's overhead, stacks and safety, beside py-spy."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from harness import (
    BUILD,
    QUICK,
    noisy_neighbour,
    output_of,
    print_headings,
    print_row,
    program,
    scaled,
)

SCRIPT = str(Path(__file__).parent / "programs/profiled.py")
PROGRAMS = BUILD / "tests/programs"
SECONDS = 3 if QUICK else 8
LOADS = {
    "C": [program("forty_functions"), str(300 * SECONDS)],
    "Python": [sys.executable, SCRIPT, "python", str(SECONDS)],
    "PyTorch": [sys.executable, SCRIPT, "pytorch", str(SECONDS)],
}
PY_SPY = ["py-spy", "record", "-f", "raw", "-o", os.devnull]
PROFILERS = {
    "None": [],
    "tare, timer": [program("tare"), "profile", "--timer", "--"],
    "tare, perf events at 1 kHz": [program("tare"), "profile", "--"],
    "py-spy at 100 Hz": [*PY_SPY, "--"],
    "py-spy --native": [*PY_SPY, "--native", "--"],
}
CALLERS = {
    "python_step": {"<module>"},
    "descend": {"python_step", "descend"},
    "refuse": {"descend"},
    "numbers": {"descend"},
    "double": {"numbers"},
}


def overhead(profiler: list[str], load: list[str]) -> tuple[float, float]:
    """Beside a plain twin on the same core: the load's extra CPU time, and the profiler's own."""
    pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    twins = [
        subprocess.Popen([*pin, *each, *load], stdout=subprocess.PIPE, text=True)
        for each in ([], profiler)
    ]
    results = []
    for each in twins:
        assert each.stdout
        printed, usage = each.stdout.read(), os.wait4(each.pid, 0)[2]
        step_s, all_s = map(float, re.findall(r"^(\S+) ([\d.]+)$", printed, re.MULTILINE)[0])
        results.append((step_s, (usage.ru_utime + usage.ru_stime) / all_s))
    return results[1][0] / results[0][0] - 1, results[1][1] - results[0][1]


def print_overhead() -> None:
    print_headings("Overhead (and the profiler's own process)", *LOADS)
    for name, profiler in PROFILERS.items():
        cells = []
        for kind, load in LOADS.items():
            trials = (
                []
                if (kind, name[:2]) == ("C", "py")
                else [overhead(profiler, load) for _ in range(1 if QUICK else 3)]
            )
            medians = map(statistics.median, zip(*trials, strict=True))
            cells.append("{:.1%} ({:.1%})".format(*medians) if trials else "")
        print_row(name, *cells)
    print()


def stacks_of(*words: str) -> tuple[dict[str, float], list[list[str]]]:
    with tempfile.NamedTemporaryFile() as folded:
        run = json.loads(
            output_of(program("tare"), "profile", "--json", "--folded", folded.name, *words)
        )
        lines = Path(folded.name).read_text().splitlines()
    metrics = {name: each["value"] for name, each in run["points"][0]["metrics"].items()}
    return metrics, [re.findall(r"(?:^|;)([^;]+) \(profiled\.py:", line) for line in lines]


def is_possible(stack: list[str]) -> bool:
    calls = pairwise(["", *stack])
    return stack.count("descend") <= 11 and all(
        caller in CALLERS.get(name, {caller}) for caller, name in calls
    )


def print_stacks() -> None:
    print_headings("Stacks", "Samples", "Complete", "Impossible")
    metrics, _ = stacks_of("--", *LOADS["PyTorch"])
    print_row(
        "PyTorch, with its import",
        f"{metrics['stack_samples']:.0f}",
        f"{metrics['complete_stacks']:.2%}",
        "",
    )
    for name in (f"python3.{minor}" for minor in range(10, 15)):
        if python := shutil.which(name):
            metrics, stacks = stacks_of(
                "--rate", "10000", "--", python, SCRIPT, "python", str(2 * SECONDS)
            )
            impossible = sum(not is_possible(each) for each in stacks)
            print_row(
                name,
                f"{metrics['stack_samples']:.0f}",
                f"{metrics['complete_stacks']:.2%}",
                str(impossible),
            )
    print()


def count_failures(runs: int, folder: str, user: str | None, words: list[str]) -> str:
    def fails(_: int) -> bool:
        limited = ["timeout", "-s", "KILL", "60", *words]
        return subprocess.call(limited, cwd=folder, user=user, stdout=subprocess.DEVNULL) != 0

    with ThreadPoolExecutor(2) as pool:
        return f"{sum(pool.map(fails, range(runs)))} of {runs}"


def print_safety() -> None:
    """Python runs as this user, since `nobody` may be unable to read it."""
    nobody = "nobody" if os.getuid() == 0 else None
    cases = [
        ("Threads, forks, exceptions, `dlopen`", 1000, nobody, ["./stress", "0.1"]),
        ("DataLoader workers", 20, None, [sys.executable, SCRIPT, "loader", "2"]),
    ]
    print_headings("Crashed, hung or interrupted", "User", "perf events refused", "Allowed")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for path in program("tare"), PROGRAMS / "stress", PROGRAMS / "without_perf":
            shutil.copy(path, folder)
        for name, runs, user, load in cases:
            profiled = ["./tare", "profile", "--", *load]
            cells = [
                count_failures(scaled(runs), folder, user, words)
                for words in (["./without_perf", *profiled], profiled)
            ]
            print_row(name, user or "this one", *cells)


if __name__ == "__main__":
    print_overhead()
    print_stacks()
    with noisy_neighbour():
        print_safety()
