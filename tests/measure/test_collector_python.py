"""Sleeps give lower bounds only. The analysis is tested exactly in test_pipeline.c."""

import itertools
import signal
import time
import traceback
from collections import deque
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest
from tare.profiling import TimingCollector, TimingSample


def slow_batches(seconds):
    while True:
        time.sleep(seconds)
        yield {"image": np.zeros((8, 3))}


def test_a_loaders_time_is_in_the_batch_times():
    result = TimingCollector().measure_iteration(
        iter(slow_batches(0.002)), num_batches=100, count_fn=lambda b: b["image"].shape[0]
    )
    assert (result.num_batches, result.num_elements, len(result.per_batch_times)) == (100, 800, 100)
    assert min(result.per_batch_times) >= 0.002
    assert result.first_batch_time == result.per_batch_times[0]
    assert sum(result.per_batch_times) <= result.wall_clock_sec
    assert result.steady_state.throughput.estimate < 8 / 0.002
    assert (result.steady_state.bottleneck, result.compilation_time_sec) == (None, None)
    assert TimingSample.from_dict(result.to_dict()) == result


def test_callbacks_come_in_order_and_the_cap_takes_no_extra_batch():
    log, source = [], iter(range(5))
    collector = TimingCollector(lambda result: log.append(f"sync {result}"), warmup_iterations=1)
    result = collector.measure_iteration(
        source,
        2,
        process_fn=lambda batch: batch + 10,
        count_fn=lambda batch: log.append(f"count {batch}") or 3,
    )
    assert log == ["sync 10", "count 0", "sync 11", "count 1"]
    assert next(source) == 2
    assert (result.num_batches, result.num_elements, result.warmup_batches_excluded) == (2, 6, 1)
    assert len(result.per_batch_times) == len(result.per_batch_fetch_times) == 1


@pytest.mark.parametrize(
    ("fetch", "process", "bottleneck"), [(0.05, 0, "loader"), (0, 0.05, "model")]
)
def test_the_bottleneck_is_named(fetch, process, bottleneck):
    result = TimingCollector().measure_iteration(
        slow_batches(fetch), 8, lambda _: time.sleep(process)
    )
    assert min(result.per_batch_fetch_times) >= fetch
    assert min(result.per_batch_process_times) >= process
    assert result.steady_state.bottleneck == bottleneck
    assert f"bottleneck: the {bottleneck}" in str(result)


def test_without_a_sync_per_batch_the_queue_is_drained_before_the_clock_stops():
    synced = []
    collector = TimingCollector(
        lambda result: synced.append(result) or time.sleep(0.05), sync_each_batch=False
    )
    result = collector.measure_iteration(range(4))
    assert synced == [3]
    assert result.wall_clock_sec - sum(result.per_batch_times) >= 0.05


@pytest.mark.parametrize(
    ("source", "cap", "ran"), [([], None, 0), ([1, 2], 0, 0), ([1, 2], None, 2)]
)
def test_without_a_timed_batch_throughput_is_unavailable(source, cap, ran):
    result = TimingCollector(warmup_iterations=5).measure_iteration(iter(source), cap)
    assert (result.num_batches, result.warmup_batches_excluded) == (ran, ran)
    assert (result.per_batch_times, result.steady_state) == ((), None)
    assert "unavailable: no batch was timed" in str(result)


def explode(*_):
    raise KeyError("from the callback")


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: TimingCollector().measure_iteration(map(explode, [1])),
        lambda: TimingCollector().measure_iteration([1], process_fn=explode),
        lambda: TimingCollector().measure_iteration([1], count_fn=explode),
        lambda: TimingCollector(explode).measure_iteration([1]),
    ],
)
def test_a_callbacks_exception_arrives_with_its_traceback(attempt):
    with pytest.raises(KeyError) as caught:
        attempt()
    assert traceback.extract_tb(caught.tb)[-1].name == "explode"


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="negative"):
        TimingCollector(warmup_iterations=-1)
    with pytest.raises(ValueError, match="negative"):
        TimingCollector().measure_iteration([1], -1)
    with pytest.raises(ValueError, match="counted as -1"):
        TimingCollector().measure_iteration([1], count_fn=lambda _: -1)


def test_ctrl_c_reaches_a_loop_that_runs_no_python():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    with pytest.raises(KeyboardInterrupt):
        TimingCollector(sync_each_batch=False).measure_iteration(
            map(sum, itertools.repeat(range(999)))
        )
    signal.signal(signal.SIGALRM, previous)


def test_anything_that_can_block_until_ready_is_awaited_wherever_it_sits():
    class Pending:
        waits = 0

        def block_until_ready(self):
            Pending.waits += 1

    loop = []
    loop.append(loop)
    batches = [1, {"a": [np.ones(1), (2, Pending())]}, "text", loop, Pending()]
    TimingCollector().measure_iteration(batches)
    assert Pending.waits == 2


def test_a_lazy_mapping_is_not_read_in_search_of_arrays(tmp_path):
    np.savez(tmp_path / "batch.npz", image=np.ones(3))
    batch = np.load(tmp_path / "batch.npz")
    batch.close()  # reading it now would raise
    assert TimingCollector().measure_iteration([batch]).num_batches == 1


def test_work_that_was_only_queued_is_charged_to_the_batches():
    collector = TimingCollector(lambda _: time.sleep(0.2), sync_each_batch=False)
    result = collector.measure_iteration(range(1, 21))
    assert result.drain_sec >= 0.2
    assert result.steady_state.throughput.estimate < 1.5 * 20 / 0.2
    assert "only queued its work" in str(result)
    again = type(result.steady_state).from_dict(result.steady_state.to_dict())
    assert again.to_dict() == result.steady_state.to_dict()


def test_the_search_for_arrays_is_bounded_but_follows_those_that_it_finds():
    class Pending:
        waits = 0

        def block_until_ready(self):
            Pending.waits += 1

    deep = Pending()
    for _ in range(5000):
        deep = [deep]
    TimingCollector().measure_iteration([[*range(10_000), Pending()], deep])
    assert Pending.waits == 0
    held = [deque([Pending()]), SimpleNamespace(a=Pending()), MappingProxyType({1: Pending()})]
    TimingCollector().measure_iteration([[Pending() for _ in range(100)], *held])
    assert Pending.waits == 103
