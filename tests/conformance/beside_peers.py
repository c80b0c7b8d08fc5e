"""Times kernels with tare, torch.cuda.Event and Triton's do_bench, for scripts/gpu-check."""

import ctypes
import importlib
import math
import statistics
import sys
from collections.abc import Callable
from typing import Any

Work = Callable[[], object]
Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)

# Below this, each tool's own launch overhead is too much of the time for them to have to agree.
SHORTEST_JUDGED_S = 500e-6
TOLERANCE = 0.1


def optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        print(f"Left out: {error}.")
        return None


class Tare:
    """Through beside.c, so that this needs no installed package."""

    def __init__(self, path: str, stream: int) -> None:
        self.library = ctypes.CDLL(path)
        self.library.time_kernel.restype = self.library.time_interval.restype = ctypes.c_double
        self.library.tare_last_error.restype = ctypes.c_char_p
        self.stream = ctypes.c_void_p(stream)

    def call(self, name: str, work: Work, *flags: bool) -> float:
        def body(_: object) -> int:
            work()
            return 0

        function = getattr(self.library, name)
        seconds: float = function(Callback(body), self.stream, *map(ctypes.c_bool, flags))
        if math.isnan(seconds):
            sys.exit(self.library.tare_last_error().decode())
        return seconds

    def interval(self, work: Work) -> float:
        return self.call("time_interval", work)

    def kernel(self, work: Work, *, cold: bool) -> float:
        return self.call("time_kernel", work, cold, True)


def torch_interval(torch: Any, work: Work) -> float:
    begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    begin.record()
    work()
    end.record()
    end.synchronize()
    return float(begin.elapsed_time(end)) / 1e3


def workloads(torch: Any) -> dict[str, Work]:
    def product(side: int) -> Work:
        matrix = torch.randn(side, side, device="cuda")
        return lambda: matrix @ matrix

    source, target = (torch.ones(1 << 18, device="cuda") for _ in range(2))
    return {
        "copy of 1 MiB": lambda: target.copy_(source),
        **{f"{side}×{side} product": product(side) for side in (256, 2048, 4096)},
    }


def disagree(ours: float, theirs: float) -> bool:
    return theirs >= SHORTEST_JUDGED_S and abs(ours / theirs - 1) > TOLERANCE


def main() -> int:
    torch = optional("torch")
    if torch is None:
        return 0
    if not torch.cuda.is_available():
        print("Left out: this PyTorch cannot use CUDA.")
        return 0
    triton = optional("triton.testing")
    tare = Tare(sys.argv[1], torch.cuda.current_stream().cuda_stream)
    failures = []

    print(f"On {torch.cuda.get_device_name()}, in µs:\n")
    print("| Work | tare's timer | torch.cuda.Event | tare, cold | do_bench | tare, warm |")
    print("|" + "---|" * 6)
    for name, work in workloads(torch).items():
        torch_interval(torch, work)  # an error surfaces here, which inside a callback it would not
        pairs = [(tare.interval(work), torch_interval(torch, work)) for _ in range(31)]
        timer, event = map(statistics.median, zip(*pairs, strict=True))
        cold, warm = tare.kernel(work, cold=True), tare.kernel(work, cold=False)
        bench = triton.do_bench(work) / 1e3 if triton else math.nan
        cells = [
            "" if math.isnan(s) else f"{s * 1e6:.1f}" for s in (timer, event, cold, bench, warm)
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

        if disagree(timer, event) or disagree(cold, bench):
            failures.append(f"The {name} differs from a peer's time by over {TOLERANCE:.0%}.")
        if name.startswith("copy") and cold <= warm:
            failures.append(f"The {name} fits in L2, yet was no slower cold than warm.")
    print("", *failures, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
