"""The lines of leaks, and what holds them."""

import ctypes
import gc
import runpy
import sys
import tracemalloc

import pytest
from tare.profiling import MemoryOptimizer

pytestmark = pytest.mark.heavy


def advice_on(step, data=None, calls=10):
    analysis = MemoryOptimizer().analyze_pipeline_memory(step, data, calls=calls, raise_errors=True)
    assert analysis.calls == calls
    assert not tracemalloc.is_tracing()
    assert all(each in str(analysis) for each in analysis.suggestions)
    return " ".join(analysis.suggestions + analysis.warnings)


@pytest.fixture(scope="module")
def planted(root):
    sys.path.insert(0, str(root / "bench/programs"))
    yield __import__("leaks")
    sys.path.pop(0)


@pytest.mark.parametrize("index", range(5))
def test_a_leak_has_its_line_and_its_holder(planted, index):
    step, holder = list(planted.LEAKS.items())[index]
    assert f"allocated at {planted.place_of(step)}, held by {holder}." in advice_on(
        step, planted.BATCH
    )


def test_healthy_loops_have_none(planted):
    gc.freeze()  # or each call's collection walks all of PyTorch
    found = [advice_on(step, planted.BATCH, calls=24) for step in planted.HEALTHY]
    gc.unfreeze()
    assert not [each for each in found if "leaks" in each]


def test_a_sum_of_losses_keeps_every_graph(planted, tmp_path):
    script = "total = 0\ndef step(model):\n    global total\n    total += model(batch).mean()\n"
    (tmp_path / "train.py").write_text(script + "found = advice_on(step, model)")
    given = {"advice_on": advice_on, "batch": planted.BATCH, "model": planted.model}
    found = runpy.run_path(tmp_path / "train.py", given)["found"]
    assert "allocated at train.py:4, held by the Tensor `total`, with its graph attached" in found


def test_instances_have_their_holder():
    class Record:
        pass

    records = []
    found = advice_on(lambda _: records.extend(Record() for _ in range(10_000)))
    assert "held by the list `records`" in found


def test_a_native_leak_is_left_to_memray():
    libc, blocks = ctypes.CDLL(None), []
    libc.malloc.restype = ctypes.c_void_p
    found = advice_on(lambda _: blocks.append(ctypes.memset(libc.malloc(1 << 21), 1, 1 << 21)))
    for block in blocks:
        libc.free(ctypes.c_void_p(block))
    assert "memray" in found
    assert "allocated at" not in found


def test_the_calls_asked_for_are_all_that_are_made():
    kept = []
    assert "was not looked for" in advice_on(lambda _: kept.append(b"1" * (1 << 21)), calls=5)
    assert "2.000 MiB a call" in advice_on(lambda _: kept.append(b"1" * (1 << 21)), calls=8)
    assert len(kept) == 13


def test_a_failure_while_tracing_keeps_the_verdict():
    kept = []

    def step(_):
        kept.append(b"1" * (1 << 21))
        assert len(kept) < 9

    analysis = MemoryOptimizer().analyze_pipeline_memory(step, None, calls=10)
    assert analysis.leaks
    assert "Call 9 failed" in analysis.warnings[0]
    assert not tracemalloc.is_tracing()
