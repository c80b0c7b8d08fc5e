"""What monitoring costs, beside psutil."""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from harness import QUICK, output_of, print_headings, print_row, program, scaled

# Each of 8 processes holds 50 MiB of its own and 100 MiB in common, and then repeats WORK.
TREE = """
import os, time
shared = b"x" * (100 << 20)
for _ in range(7):
    if os.fork() == 0:
        break
own = b"y" * (50 << 20)
os.write(1, b"\\n")
while True:
    {work}
"""
WORK = {
    "computing": "pass",
    "making and freeing 40 MiB batches": "b'z' * (40 << 20); time.sleep(0.05)",
}


@contextmanager
def tree(work: str) -> Iterator[int]:
    words = [sys.executable, "-S", "-c", TREE.format(work=work)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, start_new_session=True) as root:
        try:
            assert root.stdout
            root.stdout.read(8)
            yield root.pid
        finally:
            os.killpg(root.pid, signal.SIGKILL)


def psutil_seconds() -> float:
    process, began = psutil.Process(), time.perf_counter()
    for _ in range(1000):
        process.cpu_times()
        process.memory_info()
    return (time.perf_counter() - began) / 1000


def print_sample_costs() -> None:
    print_headings("One sample of a process", "tare", "psutil's CPU and RSS", "Median ratio")
    rounds = [
        (psutil_seconds(), *map(float, output_of(program("sample_cost")).split()))
        for _ in range(scaled(50))
    ]
    theirs = statistics.median(each[0] for each in rounds)
    for at, name in enumerate(["CPU and RSS", "Every resource", "And looking for children"], 1):
        ours = statistics.median(each[at] for each in rounds)
        ratio = statistics.median(each[0] / each[at] for each in rounds)
        print_row(name, f"{ours * 1e6:.2f} µs", f"{theirs * 1e6:.1f} µs", f"{ratio:.1f}×")


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime((~pid << 3) | 2)  # what clock_getcpuclockid gives


def print_tree_costs() -> None:
    print_headings("`tare watch` at 10 Hz on 8 processes", "Share of one core")
    span_sec = 5 if QUICK else 60
    for name, work in WORK.items():
        with tree(work) as pid:
            words = [program("tare"), "watch", "--quiet", "--pid", str(pid)]
            with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watcher:
                time.sleep(span_sec / 6)
                before = cpu_seconds(watcher.pid)
                time.sleep(span_sec)
                print_row(name, f"{(cpu_seconds(watcher.pid) - before) / span_sec:.2%}")
                watcher.terminate()


def print_slowdowns() -> None:
    print_headings("Watched against unwatched", "Verdict", "Ratio", "95% interval", "Time of a run")
    work = f"{program('work')} cpu 1000000000"
    for name, job in {"One core busy": work, "Both busy": f"sh -c '{work} & {work}; wait'"}.items():
        options = ["--json", "--pin", "none", "--max-time", 15 if QUICK else 150]
        watched = f"{program('tare')} watch -- {job}"
        run = json.loads(output_of(program("tare"), "compare", *options, job, watched))
        result = run["comparisons"][0]
        interval = f"{result.get('lower', 0):.3f} to {result.get('upper', float('inf')):.3f}"
        seconds = run["points"][0]["metrics"]["time"]["value"]
        print_row(name, result["verdict"], f"{result['ratio']:.4f}", interval, f"{seconds:.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # so that no run waits for git
        for part in (print_sample_costs, print_tree_costs, print_slowdowns):
            part()
            print()


if __name__ == "__main__":
    main()
