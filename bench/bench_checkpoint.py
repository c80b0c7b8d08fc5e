"""`checkpoint` on real PyTorch: its peak, its prediction, and checkpoint_sequential beside it."""

import math
import os
import statistics
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from harness import QUICK, print_headings, print_row
from networks import allocator_peak, resnet, transformer
from tare import compare_calls
from tare.checkpointing import checkpoint
from torch.utils.checkpoint import checkpoint_sequential

ROUNDS = 6 if QUICK else 20


def train(forward: Callable[[Any], Any], batch: Any) -> None:
    forward(batch).sum().backward()


def in_segments(model: Any, count: int) -> Callable[[Any], Any]:
    return partial(checkpoint_sequential, model, count, use_reentrant=False)


def in_turns(baseline: Any, candidate: Any, batch: Any, rounds: int) -> Any:
    steps = (partial(train, each, batch) for each in (baseline, candidate))
    return compare_calls(*steps, rounds=rounds, calls_per_arm=1, warmup=1)


def beside_the_prediction(model: Any, batch: Any, wrapped: Any) -> list[str]:
    """The machine's speed drifts after profiling. The plain model's step shows by how much."""
    planned, found = wrapped.plan.optimal, in_turns(model, wrapped, batch, 4 if QUICK else 10)
    slowdown = planned.seconds / (planned.seconds - planned.recompute_seconds)
    return [f"{found.candidate_median_sec / planned.seconds:.3f}", f"{found.ratio / slowdown:.3f}"]


def recompute_seconds(model: Any, batch: Any, *forwards: Callable[[Any], Any]) -> list[float]:
    """The median time in layers' forwards during a backward pass, taken in turns by hooks."""
    spent = [0.0]

    def stamp(sign: int, *_: Any) -> None:
        spent[0] += sign * time.perf_counter()

    def once(forward: Callable[[Any], Any]) -> float:
        loss = forward(batch).sum()
        spent[0] = 0
        loss.backward()
        return spent[0]

    hooks = [layer.register_forward_pre_hook(partial(stamp, -1)) for layer in model]
    hooks += [layer.register_forward_hook(partial(stamp, 1), always_call=True) for layer in model]
    rounds = [[once(forward) for forward in forwards] for _ in range(ROUNDS // 2)]
    for hook in hooks:
        hook.remove()
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


@cache
def peak_in_segments(model: Any, batch: Any, count: int) -> float:
    try:
        return allocator_peak(model, batch, in_segments(model, count))
    except RuntimeError:  # a segment begins with an in-place layer
        return math.inf


def beside_the_peer(model: Any, batch: Any, wrapped: Any, budget: int) -> list[str]:
    # The best has the longest last segment, which is never repeated; then the fewest cuts.
    counts = sorted(range(2, len(model) + 1), key=lambda each: (each - 1) * (len(model) // each))
    count = next((each for each in counts if peak_in_segments(model, batch, each) <= budget), None)
    if count is None:
        return ["none fits", "", ""]
    peer = in_segments(model, count)
    found = in_turns(peer, wrapped, batch, ROUNDS)
    ours, theirs = recompute_seconds(model, batch, wrapped, peer)
    interval = f" ({found.lower:.3f} to {found.upper:.3f})" if found.lower and found.upper else ""
    return [str(count), f"{found.verdict}, {found.ratio:.3f}{interval}", f"{ours / theirs:.2f}"]


def print_model(name: str, model: Any, batch: Any) -> None:
    for _ in range(3):
        train(model, batch)
    store_all = allocator_peak(model, batch)
    for share in (0.35, 0.5, 0.75):
        budget = int(share * store_all)
        wrapped = checkpoint(model, budget, batch)
        print_row(
            name,
            f"{share:.0%} of {store_all / 2**20:.0f} MiB",
            f"{allocator_peak(wrapped, batch) / budget:.3f}",
            *beside_the_prediction(model, batch, wrapped),
            *beside_the_peer(model, batch, wrapped, budget),
        )


def main() -> None:
    os.environ["KINETO_LOG_LEVEL"] = "6"  # or each reading of the allocator logs two lines
    torch.manual_seed(0)
    torch.set_num_threads(1)
    print_headings(
        "Model",
        "Budget",
        "Peak over budget",
        "Time over prediction",
        "The same, without drift",
        "Peer's segments",
        "Time over the peer's",
        "Recomputation over the peer's",
    )
    print_model("ResNet-50", *resnet())
    print_model("Transformer", *transformer())


if __name__ == "__main__":
    main()
