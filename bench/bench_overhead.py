"""The time reported for `true`, beside a bare spawn and wait."""

import json
import random
import shutil
import statistics
from collections.abc import Callable

from harness import hyperfine_times, output_of, print_headings, print_row, program, scaled

RUNS = 100
TRUE = shutil.which("true")


def tare() -> float:
    run = json.loads(output_of(program("tare"), "run", "--json", "-r", RUNS, TRUE))
    return float(run["points"][0]["metrics"]["time"]["value"])


TOOLS: dict[str, Callable[[], float]] = {
    "posix_spawn and waitpid": lambda: float(output_of(program("bare_spawn"), TRUE, RUNS)),
    "tare run": tare,
    "hyperfine -N": lambda: statistics.mean(hyperfine_times("-r", RUNS, TRUE)[0]),
}


def main() -> None:
    rounds = [
        {name: TOOLS[name]() for name in random.sample(list(TOOLS), len(TOOLS))}
        for _ in range(scaled(60))
    ]
    bare = next(iter(TOOLS))
    print_headings("Timing `true` with", "Median time", "Median ratio to bare")
    for name in TOOLS:
        seconds = statistics.median(times[name] for times in rounds)
        ratio = statistics.median(times[name] / times[bare] for times in rounds)
        print_row(name, f"{seconds * 1e6:.0f} µs", f"{ratio:.3f}")


if __name__ == "__main__":
    main()
