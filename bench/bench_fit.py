"""`fit` on published models: its peak, and its time beside the libraries' own checkpointing."""

import copy
import os
import statistics
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from harness import QUICK, print_headings, print_row
from networks import step_peak
from published_models import WORKLOADS, Workload, enable_own_checkpointing, gpt2, llama
from tare import compare_calls
from tare.checkpointing import Budget, fit
from torch.utils.checkpoint import checkpoint

ROUNDS = 2 if QUICK else 10
SHARES = (0.5,) if QUICK else (0.75, 0.5, 0.35)


def peak_of(work: Workload, model: Any) -> int:
    """With the batch, and with the weights' gradients already there."""
    if all(each.grad is None for each in model.parameters()):
        work.step(model)
    tensors = {id(each): each.nbytes for each in work.batch.values() if torch.is_tensor(each)}
    return step_peak(partial(work.step, model)) + int(sum(tensors.values()))


def fitted(work: Workload, budget: int | Budget) -> tuple[Any, float]:
    """With the seconds that it took. The model is None if nothing fits."""
    model, began = copy.deepcopy(work.model), time.perf_counter()
    try:
        fit(model, budget, **work.batch)
    except ValueError:
        return None, 0
    return model, time.perf_counter() - began


def in_turns(work: Workload, baseline: Any, candidate: Any) -> Any:
    steps = (partial(work.step, each) for each in (baseline, candidate))
    return compare_calls(*steps, rounds=ROUNDS, calls_per_arm=1, warmup=0)


def verdict(found: Any) -> str:
    interval = f" ({found.lower:.2f} to {found.upper:.2f})" if found.lower and found.upper else ""
    return f"{found.verdict}, {found.ratio:.3f}{interval}"


def whole_blocks(work: Workload) -> Callable[[int], tuple[Any, int]]:
    """Gives the model whose first so many blocks are checkpointed, and its peak."""

    @cache
    def with_count(count: int) -> tuple[Any, int]:
        model = copy.deepcopy(work.model)
        for block in work.blocks(model)[:count]:
            block.forward = partial(checkpoint, block.forward, use_reentrant=False)
        return model, peak_of(work, model)

    return with_count


def fewest_blocks(
    work: Workload, with_count: Callable[[int], tuple[Any, int]], budget: int
) -> int | None:
    low, high = 0, len(work.blocks(work.model))
    if with_count(high)[1] > budget:
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if with_count(middle)[1] <= budget else (middle, high)
    return high


def print_shares(name: str, work: Workload) -> list[float]:
    """Returns tare's added time over that of whole blocks, at each share."""
    plain, with_count, ratios = peak_of(work, work.model), whole_blocks(work), []
    for share in SHARES:
        budget = int(share * plain)
        cells = [name, f"{share:.0%} of {plain / 2**20:.0f} MiB"]
        (model, _), count = fitted(work, budget), fewest_blocks(work, with_count, budget)
        if model is None:
            print_row(
                *cells, "nothing fits", "", "none fits" if count is None else str(count), "", ""
            )
            continue
        cells.append(f"{peak_of(work, model) / budget:.3f}")
        ours = in_turns(work, work.model, model).ratio
        cells.append(f"{ours - 1:+.1%}")
        if count is None:
            print_row(*cells, "none fits", "", "")
            continue
        beside = in_turns(work, with_count(count)[0], model)
        ratios.append((ours - 1) / (ours / beside.ratio - 1))
        print_row(*cells, str(count), verdict(beside), f"{ratios[-1]:.2f}")
    return ratios


def print_at_peers_peak(name: str, work: Workload, peer: Any, setup_s: float | None = None) -> None:
    budget = peak_of(work, peer)
    model, seconds = fitted(work, budget)
    if model is None:  # the peer's peak is of a step that lets go of the logits
        name += ", with `keep_outputs=False`"
        model, seconds = fitted(work, Budget(budget, keep_outputs=False))
    cells = ["nothing fits", ""]
    if model is not None:
        cells = [f"{peak_of(work, model) / budget:.3f}", verdict(in_turns(work, peer, model))]
    setups = [] if setup_s is None else [f"{seconds:.1f} s", f"{setup_s:.0f} s"]
    print_row(name, f"{budget / 2**20:.0f} MiB", *cells, *setups)


def print_beside_compiler(name: str, work: Workload) -> None:
    torch.compiler.reset()
    with torch._functorch.config.patch(activation_memory_budget=0.5):
        peer, began = torch.compile(copy.deepcopy(work.model)), time.perf_counter()
        work.step(peer)
        print_at_peers_peak(name, work, peer, time.perf_counter() - began)


def print_setup(name: str, work: Workload) -> None:
    def seconds_of_step() -> float:
        began = time.perf_counter()
        work.step(work.model)
        return time.perf_counter() - began

    step_s = min(seconds_of_step() for _ in range(3))
    fit_s = fitted(work, peak_of(work, work.model) // 2)[1]
    print_row(name, f"{step_s:.2f} s", f"{fit_s:.2f} s", f"{fit_s / step_s:.1f}")


def main() -> None:
    os.environ["KINETO_LOG_LEVEL"] = "6"  # or each reading of the allocator logs two lines
    torch.manual_seed(0)
    torch.set_num_threads(1)
    works = {name: make() for name, make in WORKLOADS.items() if not QUICK or name == "Llama"}

    print_headings(
        "Model",
        "Budget",
        "Peak over budget",
        "Added time",
        "Whole blocks that fit",
        "Time over theirs",
        "Added time over theirs",
    )
    ratios = [ratio for name, work in works.items() for ratio in print_shares(name, work)]
    print(f"\nOn average, tare adds {statistics.mean(ratios):.2f} of what whole blocks add.\n")

    beside = "Its peak", "tare's peak over that", "tare's time over its"
    print_headings("The library's own checkpointing of", *beside)
    for name, work in works.items():
        enable_own_checkpointing(peer := copy.deepcopy(work.model))
        print_at_peers_peak(name, work, peer)

    print()
    print_headings("32 blocks of", "A plain step", "`fit`", "In steps")
    for name, make in ("GPT-2", gpt2), ("Llama", llama):
        print_setup(name, make(32, 64 if QUICK else 192))

    print()
    print_headings("`activation_memory_budget` of 0.5 on", *beside, "`fit`", "Compiling")
    for name in () if QUICK else ("GPT-2", "Llama"):
        print_beside_compiler(name, works[name])


if __name__ == "__main__":
    main()
