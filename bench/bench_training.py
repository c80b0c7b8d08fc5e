"""The diagnosis of training loops, its overhead beside torch.profiler and py-spy, and leaks."""

import json
import statistics
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from harness import QUICK, noisy_neighbour, print_headings, print_row, program
from tare.profiling import MemoryOptimizer

SCRIPT = str(Path(__file__).parent / "programs/planted.py")
SECONDS = "2" if QUICK else "5"
EXPECTED = {
    "slow_transform": ("loader_computes", "augment"),
    "sleeping_read": ("loader_waits", "read_record"),
    "no_workers": ("no_workers", "augment"),
    "too_many_threads": ("too_many_threads", ""),
    "heavy_optimizer": ("heavy_optimizer", ""),
    "slow_logging": ("slow_other", "log_metrics"),
    "slow_layer": ("slow_layer", "RowNorm.forward"),
    "none": ("", ""),
}
UNDER_TORCH_PROFILER = """
import runpy, sys, torch
sys.argv.pop(0)
torch.profiler.profile().start()
runpy.run_path(sys.argv[0], run_name="__main__")
sys.stdout.flush(), __import__("os")._exit(0)
"""
PROFILERS = {
    "None": [sys.executable],
    "tare": [program("tare"), "profile", "--", sys.executable],
    "torch.profiler": [sys.executable, "-c", UNDER_TORCH_PROFILER],
    "py-spy": ["py-spy", "record", "-f", "raw", "-o", "/dev/null", "--", sys.executable],
}


def own_timers(printed: str) -> Any:
    return json.loads(next(line for line in printed.splitlines() if line.startswith('{"phases"')))


def shares(phases: dict[str, float]) -> dict[str, float]:
    return {name: seconds / sum(phases.values()) for name, seconds in phases.items()}


def diagnose(cause: str, loop: str) -> str:
    words = [
        program("tare"),
        "profile",
        "--json",
        "--",
        sys.executable,
        SCRIPT,
        cause,
        loop,
        SECONDS,
    ]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    found, timers = json.loads(done.stdout), shares(own_timers(done.stderr)["phases"])
    first = found["advice"][0] if found["advice"] else {"cause": ""}
    expected, function = EXPECTED[cause]
    is_right = first["cause"] == expected and first.get("function", "").startswith(function)
    error = max(abs(share - timers[name]) for name, share in shares(found["phases"]).items())
    return (
        f"{'right' if is_right else '**' + (first['cause'] or 'nothing') + '**'}, {100 * error:.1f}"
    )


def print_causes() -> None:
    print_headings(
        "First cause, and the phases' worst error in points",
        "Plain",
        "Trainer",
        "Plain, neighbour",
        "Trainer, neighbour",
    )
    for cause in EXPECTED:
        cells = []
        for load in nullcontext, noisy_neighbour:
            with load():
                cells += [diagnose(cause, loop) for loop in ("plain", "trainer")]
        print_row(cause, *cells)
    print()


def take_turn(job: subprocess.Popen[str]) -> float:
    assert job.stdin
    assert job.stdout
    print(file=job.stdin, flush=True)
    return float(next(line for line in job.stdout if line.startswith("turn ")).split()[1])


def steps_in_turns(before: list[str]) -> tuple[float, float]:
    """A plain step's wall time, and the share that the profiler adds, as two jobs take turns."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    jobs = [
        subprocess.Popen([*words, SCRIPT, "none", "plain", "0"], **pipes)
        for words in ([sys.executable], before)
    ]
    for job in jobs:  # its first turn comes unasked
        assert job.stdout
        next(line for line in job.stdout if line.startswith("turn "))
    turns = [[take_turn(job) for job in jobs] for _ in range(20 if QUICK else 60)]
    for job in jobs:
        job.communicate()
    plain = statistics.median(each[0] for each in turns)
    return plain, statistics.median(profiled / plain for plain, profiled in turns) - 1


def print_overhead() -> None:
    print_headings("Overhead", "Step", "Median", "Range")
    for name, before in PROFILERS.items():
        steps, added = zip(*(steps_in_turns(before) for _ in range(1 if QUICK else 5)), strict=True)
        print_row(
            name,
            f"{1000 * statistics.median(steps):.0f} ms",
            f"{statistics.median(added):+.1%}",
            f"{min(added):+.1%} to {max(added):+.1%}",
        )
    print()


def print_leaks() -> None:
    sys.path.append(str(Path(SCRIPT).parent))
    import leaks

    def advice_on(step: Any) -> str:
        analysis = MemoryOptimizer().analyze_pipeline_memory(step, leaks.BATCH, raise_errors=True)
        assert analysis
        return " ".join(analysis.suggestions)

    right = sum(
        f"{leaks.place_of(step)}, held by {holder}" in advice_on(step)
        for step, holder in leaks.LEAKS.items()
    )
    named = sum("leaks" in advice_on(step) for step in leaks.HEALTHY)
    print(f"The line and the holder are right in {right} of {len(leaks.LEAKS)} leaks.")
    print(f"{named} of {len(leaks.HEALTHY)} healthy loops are said to leak.")


if __name__ == "__main__":
    print_causes()
    print_overhead()
    print_leaks()
