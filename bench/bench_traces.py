"""Reading a large trace of torch.profiler, beside Python's json.load."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import QUICK, print_headings, print_row, program

BYTES = 10**8 if QUICK else 10**9
CATEGORIES = {"cpu_op": (1, 0, 20), "cuda_runtime": (1, 5, 6), "kernel": (0, 12, 15)}


def event(category: str, index: int) -> dict[str, Any]:
    """With the fields that Kineto writes for NVIDIA's GPUs."""
    pid, offset, duration = CATEGORIES[category]
    name = {
        "cpu_op": f"aten::operator_{index % 50}",
        "cuda_runtime": "cudaLaunchKernel",
        "kernel": f"void at::native::kernel_{index % 200}<4, float, std::array<char*, 3> >(int)",
    }[category]
    details = {
        "External id": index,
        "correlation": index + 1,
        "Input Dims": [[2048, 125], [125, 32]],
    }
    launch = {"stream": 7, "registers per thread": 32, "grid": [128, 1, 1], "block": [128, 1, 1]}
    times = {"ts": 4203669603259.796 + 25 * index + offset, "dur": duration + 0.125}
    arguments = details | launch if category == "kernel" else details
    return {
        "ph": "X",
        "cat": category,
        "name": name,
        "pid": pid,
        "tid": 7,
        **times,
        "args": arguments,
    }


def write_trace(path: Path) -> int:
    launches = BYTES // sum(len(json.dumps(event(each, 10**6))) + 2 for each in CATEGORIES)
    with path.open("w") as out:
        out.write('{"traceEvents": [\n')
        for category in CATEGORIES:
            out.writelines(json.dumps(event(category, i)) + ",\n" for i in range(launches))
        out.write('{"ph": "M"}]}')
    return launches


def measure(*words: str) -> tuple[float, int, bytes]:
    began = time.perf_counter()
    child = subprocess.Popen(words, stdout=subprocess.PIPE)
    assert child.stdout
    printed, usage = child.stdout.read(), os.wait4(child.pid, 0)[2]
    return time.perf_counter() - began, usage.ru_maxrss, printed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace.json"
        count = write_trace(trace)
        ours = measure(program("tare"), "profile", "--json", "--trace", str(trace))
        assert sum(each["calls"] for each in json.loads(ours[2])["kernels"]) == count
        load = (
            "import gc, json, os, sys; gc.disable(); x = json.load(open(sys.argv[1]));os._exit(0)"
        )
        theirs = measure(sys.executable, "-c", load, str(trace))
        print_headings(
            f"{trace.stat().st_size / 1e9:.1f} GB, {3 * count:,} events", "Time", "Peak memory"
        )
    for tool, (seconds, kib, _) in (
        ("tare, with its analysis", ours),
        ("`json.load`, with the collector off", theirs),
    ):
        print_row(tool, f"{seconds:.1f} s", f"{kib / 1024:,.0f} MiB")
