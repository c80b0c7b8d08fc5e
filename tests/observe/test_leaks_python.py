"""The lines of leaks, and what holds them.

Each runs in a fresh process, since the free memory of a long-lived one hides a leak for a while.
"""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.heavy

PRELUDE = """\
import tracemalloc
from tare.profiling import MemoryOptimizer
def advise(step, data=None, calls=10):
    analysis = MemoryOptimizer().analyze_pipeline_memory(step, data, calls=calls)
    assert not tracemalloc.is_tracing()
    assert all(each in str(analysis) for each in analysis.suggestions)
    print(*analysis.suggestions, *analysis.warnings)
kept = []
"""
FIRST_LINE = PRELUDE.count("\n") + 1


@pytest.fixture
def run(root, tmp_path):
    """Gives the lines that a script prints."""

    def lines(script):
        prelude = f"import sys; sys.path.append({str(root / 'bench/programs')!r}); {PRELUDE}"
        (tmp_path / "train.py").write_text(prelude + script.lstrip())
        words = [sys.executable, "train.py"]
        return subprocess.check_output(words, cwd=tmp_path, text=True, timeout=600).splitlines()

    return lines


PLANTED = """
import leaks
for step, holder in leaks.LEAKS.items():
    print(f"allocated at {leaks.place_of(step)}, held by {holder}.")
    advise(step, leaks.BATCH)
"""


def test_each_leak_has_its_line_and_its_holder(run):
    lines = run(PLANTED)
    assert len(lines) == 10
    for expected, found in zip(lines[::2], lines[1::2], strict=True):
        assert expected in found


HEALTHY = """
import gc, leaks
gc.freeze()  # or each call's collection walks all of PyTorch
for step in leaks.HEALTHY:
    advise(step, leaks.BATCH, calls=24)
"""


def test_healthy_loops_have_none(run):
    assert ["leaks" in each for each in run(HEALTHY)] == [False] * 5


SUM_OF_LOSSES = """
def step(batch):
    global total
    total += leaks.model(batch).mean()
import leaks
total = 0
advise(step, leaks.BATCH)
"""


def test_a_sum_of_losses_keeps_every_graph(run):
    expected = f"train.py:{FIRST_LINE + 2}, held by the Tensor `total`, with its graph attached"
    assert expected in run(SUM_OF_LOSSES)[0]


def test_instances_have_their_holder(run):
    (found,) = run("class Row: pass\nadvise(lambda _: kept.extend(Row() for _ in range(20_000)))")
    assert f"train.py:{FIRST_LINE + 1}, held by the list `kept`" in found


NATIVE = """
import ctypes
libc = ctypes.CDLL(None)
libc.malloc.restype = ctypes.c_void_p
advise(lambda _: ctypes.memset(libc.malloc(1 << 21), 1, 1 << 21))
"""


def test_a_native_leak_is_left_to_memray(run):
    (found,) = run(NATIVE)
    assert "memray" in found
    assert "allocated at" not in found


COUNTED = """
for calls in 5, 8:
    advise(lambda _: kept.append(b"1" * (1 << 21)), calls=calls)
print(len(kept))
"""


def test_the_calls_asked_for_are_all_that_are_made(run):
    few, enough, calls = run(COUNTED)
    assert "was not looked for" in few
    assert "2.000 MiB a call" in enough
    assert calls == "13"


FAILING = """
def step(_):
    kept.append(b"1" * (1 << 21))
    assert len(kept) < 9
advise(step)
"""


def test_a_failure_while_tracing_keeps_the_verdict(run):
    (found,) = run(FAILING)
    assert "Each call leaks" in found
    assert "Call 9 failed" in found
