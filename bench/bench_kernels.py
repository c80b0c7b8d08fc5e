"""tare's products at 4096x4096, cold, in turns with OpenBLAS's and ggml's.

Weights are made cold by going round copies of them, which is not how tare quant does it. A round
gives each contestant its median call, and a ratio is the median of the rounds' ratios.
"""

import ctypes
import os
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_char_p, c_size_t, c_void_p
from functools import partial
from itertools import cycle
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # which it reads as it loads
import ggml
import numpy as np
from harness import BUILD, QUICK, print_headings, print_row

SIDE = 4096
COLD_BYTES = 256 << 20
ROUNDS = 5 if QUICK else 25
# ggml's types for each scheme. The fastest, plain or repacked, is the one to beat.
SAME = {
    "fp32": ["f32"],
    "mixed_precision": ["f16"],
    "q8_0": ["q8_0"],
    "q6_k": ["q6_K"],
    "q5_0": ["q5_0"],
    "q4_k": ["q4_K"],
    "q4_0": ["q4_0"],
    "mxfp4": ["mxfp4"],
}
NEAREST = {
    "per_channel_affine": ["q8_0"],
    "group_wise": ["q8_0"],
    "int4_per_channel": ["q4_0", "q4_K"],
}
PEERS = {
    name: types
    for name, types in (SAME | NEAREST).items()
    if name in sys.argv or not {*sys.argv} & {*SAME, *NEAREST}
}
PEERS = {"fp32": ["f32"]} | PEERS

tare = ctypes.CDLL(str(BUILD / "libtare.so"))
tare.tare_quantized_bytes.restype = c_size_t
reader = ctypes.CDLL(str(BUILD / "bench/libread_limit.so"))
Call = Callable[[], object]


class Options(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("threads", c_size_t), ("kernels", c_char_p))


def open_multiplier(kernels: str, threads: int) -> c_void_p:
    """NULL if the processor lacks the kernels."""
    multiplier, options = c_void_p(), Options(ctypes.sizeof(Options), threads, kernels.encode())
    tare.tare_multiplier_open(byref(multiplier), byref(options))
    return multiplier


def address(array: Any) -> c_void_p:
    return c_void_p(array.ctypes.data)


def quantize(weights: Any, name: str, total_bytes: int = COLD_BYTES) -> list[c_void_p]:
    copies: list[c_void_p] = []
    scheme, sides = ctypes.c_int(), [*map(c_size_t, weights.shape)]
    assert tare.tare_scheme_find(byref(scheme), name.encode()) == 0
    while not copies or len(copies) * tare.tare_quantized_bytes(copies[0]) < total_bytes:
        copies.append(c_void_p())
        assert tare.tare_quantize(byref(copies[-1]), scheme, address(weights), *sides, None) == 0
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
    for name, types in PEERS.items():
        peer = min((timings.fastest(f"ggml {each}") for each in types), key=timings.seconds)
        share = timings.speedup(name, timings.fastest("read")) * sizes[name] / sizes["fp32"]
        print_row(
            name,
            f"{timings.seconds(name) * 1e6:,.0f} µs",
            f"{share:.0%}"
            if batch == 1
            else f"{2 * batch * SIDE**2 / timings.seconds(name) / 1e9:.0f}",
            f"{timings.speedup(name, 'fp32'):.2f}×",
            f"{timings.speedup(name, peer):.2f}× {peer.removeprefix('ggml ')}",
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
    ours = {name: quantize(weights, name) for name in PEERS}
    theirs = {
        f"ggml {name}{' r' * repack}": peer
        for name in {name for types in PEERS.values() for name in types}
        for repack in (False, True)
        if (peer := ggml.Weights(weights, name, repack, COLD_BYTES)).exists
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


def print_errors() -> None:
    generator, shape = np.random.default_rng(1), (512, 1024)
    kinds = {
        "Gaussian": generator.standard_normal(shape),
        "Student's t, 3 degrees": generator.standard_t(3, shape),
        "Uniform": generator.uniform(-1, 1, shape),
        "Gaussian around 2": 2 + generator.standard_normal(shape),
    }
    print_headings("RMS error over ggml's", "q4_k", "q6_k")
    for kind, values in kinds.items():
        weights, ours, cells = values.astype(np.float32), np.empty(shape, np.float32), []
        for name in "q4_k", "q6_k":
            tare.tare_dequantize(address(ours), quantize(weights, name, 1)[0])
            theirs = ggml.round_trip(weights, *SAME[name])
            cells.append(f"{np.linalg.norm(ours - weights) / np.linalg.norm(theirs - weights):.3f}")
        print_row(kind, *cells)


def main() -> None:
    """Each side runs the best that it has for this CPU. Name schemes to run only those."""
    blas = np.show_config("dicts")["Build Dependencies"]["blas"]
    sets = ", ".join(ggml.instruction_sets())
    print(f"ggml {ggml.version()}, built for {sets}. OpenBLAS {blas['version']}.\n", flush=True)
    measure(
        next(each for each in ("avx512", "avx2", "neon", "portable") if open_multiplier(each, 1))
    )
    print_errors()


if __name__ == "__main__":
    main()
