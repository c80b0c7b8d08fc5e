"""What the benchmarks share: the build, the noisy neighbour, scoring and Markdown tables."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ["TARE_BUILD"])
QUICK = "--quick" in sys.argv[1:]


def program(name: str) -> str:
    return str(BUILD / name if name == "tare" else BUILD / "bench" / name)


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def hyperfine_times(*arguments: object) -> list[list[float]]:
    with tempfile.NamedTemporaryFile("r") as export:
        output_of("hyperfine", "-N", "--style=none", "--export-json", export.name, *arguments)
        return [result["times"] for result in json.load(export)["results"]]


def scaled(trials: int) -> int:
    """A tenth of the trials in quick mode."""
    return max(3, trials // 10) if QUICK else trials


@contextmanager
def noisy_neighbour(count: int = 1) -> Iterator[None]:
    """Bursts of CPU and memory load, from `count` neighbours on each CPU that we may use."""
    neighbours = [
        subprocess.Popen([program("neighbour"), str(cpu)])
        for cpu in os.sched_getaffinity(0)
        for _ in range(count)
    ]
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


@dataclass(frozen=True)
class Trial:
    verdict: str
    seconds: float


def verdict_of(p_value: float, ratio: float) -> str:
    """What a peer's user would conclude from a significance test at 5%."""
    if p_value >= 0.05:
        return "inconclusive"
    return "worse" if ratio > 1 else "better"


def score(trials: Sequence[Trial]) -> list[str]:
    """The cells under SCORE_HEADINGS."""
    verdicts = [trial.verdict for trial in trials]
    counts = [verdicts.count(name) for name in ("worse", "better", "same", "inconclusive")]
    median_s = statistics.median(trial.seconds for trial in trials)
    return [str(len(trials)), *map(str, counts), f"{median_s:.3f} s"]


SCORE_HEADINGS = ["Trials", "Worse", "Better", "Same", "Inconclusive", "Median time"]


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_headings(*headings: str) -> None:
    print_row(*headings)
    print("|" + "---|" * len(headings))
