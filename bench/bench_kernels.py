"""tare's products at 4096x4096, cold, in turns with OpenBLAS's and ggml's.

Weights are made cold by going round copies of them, which is not how tare quant does it. A round
gives each contestant its median call, and a ratio is the median of the rounds' ratios.
"""

import ctypes
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_char_p, c_size_t, c_void_p
from functools import partial
from itertools import cycle
from typing import Any

import ggml
import numpy as np
from harness import BUILD, QUICK, print_headings, print_row

SIDE = 4096
COLD_BYTES = 256 << 20
ROUNDS = 5 if QUICK else 25
# ggml's nearest types. "r" is its repacked layout. The fastest of them is the one to beat.
NEAREST = {
    "fp32": ["f32"],
    "mixed_precision": ["f16"],
    "per_channel_affine": ["q8_0"],
    "group_wise": ["q8_0"],
    "int4_per_channel": ["q4_0", "q4_0 r", "q4_K", "q4_K r"],
    "ternary": ["tq2_0"],
    "binary": ["q1_0"],
}
OPENBLAS_CORES = {"avx2": "Haswell", "avx512": "SkylakeX"}

tare = ctypes.CDLL(str(BUILD / "libtare.so"))
tare.tare_quantized_bytes.restype = c_size_t
reader = ctypes.CDLL(str(BUILD / "bench/libread_limit.so"))
Call = Callable[[], object]


class Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("threads", c_size_t), ("kernels", c_char_p))


def open_multiplier(kernels: str, threads: int) -> c_void_p:
    """NULL if the processor lacks them."""
    multiplier, options = c_void_p(), Options(ctypes.sizeof(Options), threads, kernels.encode())
    tare.tare_multiplier_open(byref(multiplier), byref(options))
    return multiplier


def address(array: Any) -> c_void_p:
    return c_void_p(array.ctypes.data)


def quantize(weights: Any, name: str) -> list[c_void_p]:
    copies: list[c_void_p] = []
    scheme, side = ctypes.c_int(), c_size_t(SIDE)
    assert tare.tare_scheme_find(byref(scheme), name.encode()) == 0
    while not copies or len(copies) * tare.tare_quantized_bytes(copies[0]) < COLD_BYTES:
        copies.append(c_void_p())
        assert (
            tare.tare_quantize(byref(copies[-1]), scheme, address(weights), side, side, None) == 0
        )
    return copies


def median_call(calls: Iterator[Call]) -> float:
    times: list[float] = []
    while len(times) < 4 or sum(times) < 0.03:
        call, began = next(calls), time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


class Interleaved:
    def __init__(self, contestants: dict[str, Sequence[Call]]) -> None:
        turns = {name: cycle(calls) for name, calls in contestants.items()}
        self.times: dict[str, list[float]] = {name: [] for name in turns}
        for _ in range(ROUNDS):
            for name in random.sample(list(turns), len(turns)):
                self.times[name].append(median_call(turns[name]))

    def seconds(self, name: str) -> float:
        return statistics.median(self.times[name])

    def fastest(self, prefix: str) -> str:
        return min((name for name in self.times if name.startswith(prefix)), key=self.seconds)

    def speedup(self, name: str, over: str) -> float:
        pairs = zip(self.times[over], self.times[name], strict=True)
        return statistics.median(theirs / ours for theirs, ours in pairs)


def check(outputs: Any, expected: Any, name: str) -> None:
    assert np.corrcoef(outputs.ravel(), expected.ravel())[0, 1] > 0.6, f"{name} is wrong"


def print_timings(timings: Interleaved, sizes: dict[str, int], title: str, batch: int) -> None:
    limit = "Of the read limit" if batch == 1 else "GOP/s"
    print_headings(
        title, "Time", limit, "Over our fp32", "Over ggml", "Over OpenBLAS", "Two threads"
    )
    for name, types in NEAREST.items():
        peer = min(types, key=timings.seconds)
        share = timings.speedup(name, timings.fastest("read")) * sizes[name] / sizes["fp32"]
        print_row(
            name,
            f"{timings.seconds(name) * 1e6:,.0f} µs",
            f"{share:.0%}"
            if batch == 1
            else f"{2 * batch * SIDE**2 / timings.seconds(name) / 1e9:.0f}",
            f"{timings.speedup(name, 'fp32'):.2f}×",
            f"{timings.speedup(name, peer):.2f}× {peer}",
            f"{timings.speedup(name, timings.fastest('OpenBLAS')):.2f}×",
            f"{timings.speedup(name + ' twice', name):.2f}×",
        )
    limit_rate = sizes["fp32"] / timings.seconds(timings.fastest("read"))
    twice = timings.speedup("two readers", timings.fastest("read"))
    print(f"\nThe read limit was {limit_rate / 1e9:.1f} GB/s, and {twice:.2f}× on two threads.\n")


def measure(kernels: str) -> None:
    generator = np.random.default_rng(1)
    weights = generator.standard_normal((SIDE, SIDE), np.float32)
    dense = [weights.copy() for _ in range(COLD_BYTES // weights.nbytes)]
    ours = {name: quantize(weights, name) for name in NEAREST}
    theirs = {
        name: ggml.Weights(weights, name.split()[0], name.endswith(" r"), COLD_BYTES)
        for types in NEAREST.values()
        for name in types
    }
    multipliers = {"": open_multiplier(kernels, 1), " twice": open_multiplier(kernels, 2)}

    for batch in (1, 32):
        inputs = generator.standard_normal((batch, SIDE), np.float32)
        outputs, turned = np.empty_like(inputs), np.empty((SIDE, batch), np.float32)
        expected = inputs @ weights.T
        field: dict[str, Sequence[Call]] = {
            "OpenBLAS": [partial(np.matmul, inputs, each.T, outputs) for each in dense],
            "OpenBLAS turned": [partial(np.matmul, each, inputs.T, turned) for each in dense],
        }
        for streams in (1, 2, 4, 8):
            loop, size = reader.read_streams, c_size_t(weights.nbytes)
            field[f"read {streams}"] = [
                partial(loop, address(each), size, streams) for each in dense
            ]
        field["two readers"] = [
            partial(reader.read_on_two_threads, address(each), size) for each in dense
        ]
        for name, copies in ours.items():
            for suffix, multiplier in multipliers.items():
                multiply = partial(tare.tare_multiply, address(outputs), multiplier)
                calls = [
                    partial(multiply, each, address(inputs), c_size_t(batch)) for each in copies
                ]
                calls[0]()
                check(outputs, expected, name)
                field[name + suffix] = calls
        for name, peer in theirs.items():
            field[name] = peer.products(inputs, outputs)
            check(outputs, expected, name)
        sizes = {name: tare.tare_quantized_bytes(copies[0]) for name, copies in ours.items()}
        print_timings(Interleaved(field), sizes, f"{kernels}, batch {batch}", batch)


def main() -> None:
    """OpenBLAS picks its kernels as it loads, so each instruction set gets a process."""
    if sys.argv[-1] in OPENBLAS_CORES:
        measure(sys.argv[-1])
        return
    blas = np.show_config("dicts")["Build Dependencies"]["blas"]
    print(f"ggml {ggml.version()}, built for AVX2. OpenBLAS {blas['version']}.\n", flush=True)
    for kernels, core in OPENBLAS_CORES.items():
        if open_multiplier(kernels, 1):
            variables = {"OPENBLAS_CORETYPE": core, "OPENBLAS_NUM_THREADS": "1"}
            subprocess.run(
                [sys.executable, *sys.argv, kernels], env=os.environ | variables, check=True
            )


if __name__ == "__main__":
    main()
