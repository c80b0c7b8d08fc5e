"""The memory analysis and the batch-size search on real memory. test_memory.c has their logic."""

import subprocess
import sys
import time

import numpy as np
import pytest
from tare.profiling import MemoryOptimizer, find_batch_size, memory_stage

MIB = 2**20


def analyze(pipeline, data=None, **options):
    return MemoryOptimizer().analyze_pipeline_memory(pipeline, data, **options)


def filled(mebibytes):
    return np.ones(mebibytes * MIB, np.uint8)


def codes(analysis):
    return [suggestion.code for suggestion in analysis.suggestions]


def test_temporaries_are_the_peak_of_their_stages():
    @memory_stage("sum")
    def total(array):
        return (array + 1).sum()

    def pipeline(size):
        with memory_stage("decode"):
            kept = filled(200)[:size].copy()
        return total(kept)

    filled(400)
    analysis = analyze(pipeline, 50 * MIB, calls=6)
    assert analysis.peak_usage_mb == pytest.approx(250, rel=0.05)
    assert analysis.peak_memory_mb - analysis.baseline_memory_mb == analysis.peak_usage_mb
    assert analysis.stages["decode"].retained_bytes / MIB == pytest.approx(50, rel=0.1)
    assert analysis.stages["sum"].later_peak_bytes / MIB == pytest.approx(50, rel=0.1)
    assert (analysis.memory_efficiency > 0.95, analysis.leaks, codes(analysis)) == (True, False, [])
    assert len(analysis.to_run().points) == 3


def test_a_leak_is_told_from_a_cache():
    kept = []
    leak = analyze(lambda _: kept.append(filled(4)), calls=8)
    assert (codes(leak), leak.growth_per_call_mb) == (["leak"], pytest.approx(4, rel=0.1))

    kept.clear()
    cache = analyze(lambda _: len(kept) < 2 and kept.append(filled(40)), calls=8)
    assert (codes(cache), cache.pools["host"].trend) == ([], "cache")


def test_memory_that_malloc_kept_does_not_hide_a_peak():
    def pipeline(_):
        return [bytes([1]) * 4096 for _ in range(25_000)]

    pipeline(None)
    analysis = analyze(pipeline, calls=4)
    assert analysis.pools["host"].later_peak_bytes == pytest.approx(25_000 * 4150, rel=0.05)
    assert codes(analysis) == []


def test_a_cycle_is_garbage():
    def pipeline(_):
        cycle = [filled(64)]
        cycle.append(cycle)

    assert codes(analyze(pipeline, calls=4)) == ["garbage"]


def test_errors_are_logged_or_raised_as_calibrax_does(caplog):
    optimizer = MemoryOptimizer()
    assert optimizer.analyze_pipeline_memory(int, "one") is None
    assert isinstance(optimizer.last_error, ValueError)
    assert "invalid literal" in caplog.text
    with pytest.raises(KeyError):
        analyze({}.__getitem__, "key")
    assert analyze(list, iter(range(9))).calls == 1


SEARCH = """
import time, numpy as np
from tare.profiling import find_batch_size

older, sizes = [np.ones(60 << 20, np.uint8)], []

def make_batch(size):
    if size == {frees_at}:
        older.clear()
    return np.ones(size << 20, np.uint8)

def step(batch):
    sizes.append(len(batch) >> 20)
    time.sleep(0.02)

search = find_batch_size(step, make_batch, budget_bytes=100 << 20, min_size=8, max_time=20)
assert 64 <= max(sizes) < 100, search
assert (search.limit, search.trials[-1].outcome) == ("memory", "not_run"), search
assert f"Use {{search.batch_size}}" in str(search)
"""


@pytest.mark.parametrize("frees_at", [None, 64])
def test_the_search_keeps_to_its_budget(frees_at):
    # In a process of its own, where no earlier test's memory comes or goes.
    subprocess.run([sys.executable, "-c", SEARCH.format(frees_at=frees_at)], check=True)


def test_the_search_survives_running_out_but_no_other_error():
    def step(size):
        time.sleep(0.01)
        if size > 2:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2 GiB")

    outcomes = [trial.outcome for trial in find_batch_size(step, max_time=10).trials]
    assert outcomes == ["measured", "measured", "out_of_memory", "out_of_memory"]
    with pytest.raises(ZeroDivisionError):
        find_batch_size(lambda size: 1 / (size - 2), max_time=10)


@pytest.mark.heavy
def test_losses_kept_with_their_graph_leak_and_detached_ones_do_not():
    import torch

    model = torch.nn.Sequential(torch.nn.Linear(256, 2048), torch.nn.Tanh())
    batch, losses = torch.ones(1024, 256), []
    leak = analyze(lambda x: losses.append(model(x).sum()), batch, calls=8)
    assert (codes(leak), leak.growth_per_call_mb) == (["leak"], pytest.approx(8, rel=0.1))
    assert codes(analyze(lambda x: losses.append(model(x).sum().item()), batch, calls=8)) == []


@pytest.mark.heavy
def test_jax_is_waited_for():
    import jax.numpy as jnp

    analysis = analyze(lambda size: jnp.ones(size).cumsum(), 25 * MIB, calls=3)
    assert analysis.pools["host"].later_peak_bytes > 190 * MIB
