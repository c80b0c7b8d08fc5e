"""Real JAX, which is asynchronous on the CPU too, and a real PyTorch DataLoader.

Each test imports its framework, so that collecting this file needs neither.
"""

import dataclasses
import time

import pytest
from tare import TimingCollector, compare_calls, time_calls

pytestmark = pytest.mark.heavy


@pytest.fixture
def work():
    """A function that queues tens of milliseconds of work, and logs its outputs."""
    import jax

    multiply = jax.jit(lambda x: jax.lax.fori_loop(0, 20, lambda _, y: jax.numpy.tanh(y @ x), x))
    matrix = jax.numpy.eye(500)

    def work(_=None):
        work.found_ready.append(all(output.is_ready() for output in work.outputs))
        work.outputs.append(multiply(matrix))
        return work.outputs[-1]

    work.outputs, work.found_ready = [], []
    yield work
    jax.block_until_ready(work.outputs)


@dataclasses.dataclass
class Step:
    loss: object


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: {"a": [x]}, Step])
def test_jax_results_are_awaited(work, wrap):
    result = TimingCollector().measure_iteration(range(5), process_fn=lambda _: wrap(work()))
    assert all(work.found_ready)
    assert result.warnings == ()
    assert 0 < result.compilation_time_sec < result.first_batch_time
    assert "compilation_time" in result.to_run().points[0].metrics

    time_calls(lambda: wrap(work()), iterations=3)
    assert all(work.found_ready)


def test_jax_work_that_is_not_returned_is_drained_and_pointed_out(work):
    work().block_until_ready()
    result = TimingCollector().measure_iteration(range(12), process_fn=lambda _: work() is None)
    assert not all(work.found_ready)
    assert all(output.is_ready() for output in work.outputs)
    assert "Return the arrays" in str(result)
    assert "Return the arrays" in str(time_calls(lambda: work() is None))


def test_jax_work_hidden_in_an_unknown_object_is_pointed_out(work):
    class Hidden:
        def __init__(self):
            self.array = work()
            work.outputs.clear()

    work().block_until_ready()
    assert "Return the arrays" in str(time_calls(Hidden))


def test_a_donated_input_does_not_break_the_wait():
    import jax

    bump = jax.jit(lambda x: x + 1, donate_argnums=0)
    batches = (jax.numpy.ones(10) for _ in range(3))
    assert (
        TimingCollector().measure_iteration(batches, None, lambda x: (x, bump(x))).num_batches == 3
    )


def test_compilation_is_timed_afresh_and_runs_nothing():
    import jax

    traces, runs = [], []

    def scale(x, factor, *, negate):
        traces.append(time.sleep(0.05))
        jax.debug.callback(lambda: runs.append(1))
        return x * (-factor if negate else factor) * len(range(factor))

    measure = TimingCollector().measure_compilation_time
    static = {"static_argnums": 1, "static_argnames": "negate"}
    jitted = jax.jit(scale, **static)
    for _ in range(2):
        assert measure(scale, jax.numpy.ones(3), 2, negate=True, **static) >= 0.05
        assert measure(jitted, jax.numpy.ones(3), 2, negate=True) >= 0.05
    assert (len(traces), runs) == (4, [])


class SlowImages:
    def __len__(self):
        return 320

    def __getitem__(self, index):
        time.sleep(0.02)
        return {"image": index}


@pytest.mark.filterwarnings("ignore:os.fork", "ignore:This DataLoader")
def test_a_dataloaders_prefetched_batches_do_not_flatter_it():
    import torch

    def train(batch):
        # Like a first step that compiles, this gives the workers time to fill their queues.
        time.sleep(2 if batch["image"][0] == 0 else 0)
        return batch["image"] * 2

    loader = torch.utils.data.DataLoader(
        SlowImages(), batch_size=4, num_workers=2, prefetch_factor=8
    )
    result = TimingCollector().measure_iteration(loader, None, train, lambda b: b["image"].shape[0])
    steady = result.steady_state
    assert (result.num_batches, result.num_elements) == (80, 320)
    assert steady.bottleneck == "loader"
    assert steady.prefetched_batches >= 4
    # Two workers can load at most 100 images a second.
    assert steady.throughput.estimate < 112


def test_the_results_of_frameworks_are_checked_against_each_other():
    torch, jnp = pytest.importorskip("torch"), pytest.importorskip("jax.numpy")
    values = torch.linspace(1, 2, 8, requires_grad=True)

    def exact():
        return values * 3

    for close in (lambda: exact().bfloat16(), lambda: jnp.linspace(3, 6, 8, dtype=jnp.bfloat16)):
        compare_calls(exact, close, rtol=0.01, rounds=2)
        with pytest.raises(ValueError, match="differs in 6 of 8 elements"):
            compare_calls(exact, close, check=True)
    with pytest.raises(ValueError, match="as by nan for 3 "):
        compare_calls(exact, lambda: exact() * torch.nan, check=True)
