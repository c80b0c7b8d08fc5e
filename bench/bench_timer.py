"""What a checkpoint costs from C, and how closely OpenCL intervals follow a kernel's own event."""

import os
import statistics
from pathlib import Path

from harness import BUILD, output_of, print_headings, print_row, program, scaled


def rows_of(name: str, *arguments: object) -> list[list[float]]:
    lines = output_of(program(name), *arguments).splitlines()
    return [[float(word) for word in line.split()] for line in lines]


def costs() -> None:
    rounds = rows_of("timer_cost", scaled(1000))
    calls = [
        ("`clock_gettime`", ""),
        ("A named checkpoint", "at most 1"),
        ("One that is switched off", "at most 0.1"),
    ]
    print_headings("Call from C", "Median time", "Median ratio to `clock_gettime`", "Target")
    for column, (call, target) in enumerate(calls):
        nanoseconds = statistics.median(times[column] for times in rounds)
        ratio = statistics.median(times[column] / times[0] for times in rounds)
        print_row(call, f"{nanoseconds:.1f} ns", f"{ratio:.3f}", target)


def agreement() -> None:
    if not Path(program("timer_opencl")).exists():
        print("OpenCL is left out: install ocl-icd-opencl-dev and pocl-opencl-icd.")
        return
    os.environ["POCL_CACHE_DIR"] = str(BUILD / "pocl")
    print_headings("OpenCL kernel", "Launches", "Median excess", "95th percentile", "Within 3%")
    for seconds, trials in (0.001, 1000), (0.005, 300), (0.05, 40):
        launches = rows_of("timer_opencl", seconds, scaled(trials))
        excesses = [timed / own - 1 for own, timed in launches]
        print_row(
            f"{statistics.median(own for own, _ in launches) * 1e3:.2f} ms",
            str(len(launches)),
            f"{statistics.median(excesses):.2%}",
            f"{statistics.quantiles(excesses, n=20, method='inclusive')[-1]:.2%}",
            f"{sum(abs(excess) <= 0.03 for excess in excesses) / len(excesses):.1%}",
        )


if __name__ == "__main__":
    costs()
    print()
    agreement()
