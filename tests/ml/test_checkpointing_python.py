import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from tare.checkpointing import Chain, CheckpointStatistics, Layer, plan, trade_off


@pytest.fixture
def chain(root):
    return Chain.load(root / "tests/fixtures/chain.json")


def test_statistics_begin_at_zero():
    statistics = CheckpointStatistics()
    assert set(statistics.to_dict().values()) == {0}
    assert statistics.avg_recomputations() == statistics.compute_overhead_percent() == 0
    assert statistics.time_overhead_percent() is None


def test_the_formulas():
    statistics = CheckpointStatistics(
        forward_passes=100, backward_passes=50, recompute_count=25, memory_saved_bytes=3 << 19
    )
    assert statistics.avg_recomputations() == 0.5
    assert statistics.compute_overhead_percent() == 25
    assert statistics.memory_saved_mb() == 1.5
    assert "1.500 MiB" in str(statistics)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]
)
def test_a_copy_is_its_own(clone):
    first = CheckpointStatistics(forward_passes=3)
    second = clone(first)
    assert second == first
    second.record_forward(1)
    assert (first.forward_passes, second.forward_passes) == (3, 4)


def test_a_framework_feeds_them_from_threads():
    statistics = CheckpointStatistics()

    def step(_):
        statistics.record_forward(2, count=4)
        statistics.record_recompute(1)
        statistics.record_backward(3, count=4)
        statistics.record_memory(store_all_bytes=900, peak_bytes=400)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(step, range(1000)))
    metrics = statistics.to_run().points[0].metrics
    assert metrics["forward_passes"].value == 4000
    assert metrics["time_overhead_percent"].value == 20
    assert metrics["memory_saved_bytes"].value == 500


def test_a_time_that_was_not_given_is_unknown():
    statistics = CheckpointStatistics()
    statistics.record_forward(1)
    statistics.record_recompute()
    assert math.isnan(statistics.additional_compute_time_us)
    assert "additional_compute_time" in statistics.to_run().points[0].unavailable
    assert "nan" not in str(statistics)


def test_a_plan_agrees_with_the_command(chain, cli):
    chain.save(cli.folder / "chain.json")
    found = plan(chain, "4GiB")
    expected = cli.json("checkpoint", "chain.json", "-b", "4GiB")
    assert [step._asdict() for step in found.optimal.steps] == expected["steps"]
    assert str(found) == cli("checkpoint", "chain.json", "-b", "4GiB").stdout.rstrip()
    assert not plan(chain, chain.min_budget_bytes - 1).feasible
    assert trade_off(chain).curve[-1].optimal.recompute_count == 0


def test_mistakes_are_named(chain):
    layer = Layer(forward_seconds=1, backward_seconds=1, output_bytes=-1, saved_bytes=0)
    with pytest.raises(ValueError, match="output_bytes"):
        Chain(input_bytes=1, layers=[layer])
    with pytest.raises(ValueError, match="50%"):
        plan(chain, 0.5)
