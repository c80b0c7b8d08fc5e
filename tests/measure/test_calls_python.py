import json
import math
import signal
import time
import traceback
from functools import partial

import numpy as np
import pytest
from scipy import stats
from tare import compare_calls, time_calls


def test_each_sample_is_one_call_and_its_sync():
    log = []
    timing = time_calls(
        lambda: log.append("call") or 7, sync=lambda result: log.append(result) or time.sleep(0.002)
    )
    assert log == ["call", 7] * 13
    assert (len(timing.samples_sec), timing.warmup) == (10, 3)
    assert min(timing.samples_sec) >= 0.002
    assert timing.median_sec == pytest.approx(np.median(timing.samples_sec))
    assert timing.percentiles_sec[90] == pytest.approx(np.percentile(timing.samples_sec, 90))
    assert list(timing.to_dict()["percentiles_sec"]) == ["50", "90", "99"]


def test_left_to_itself_it_batches_short_calls():
    timing = time_calls(partial(sorted, [3, 2, 1]), max_time=0.3, items=3)
    metrics = timing.to_run().points[0].metrics
    assert metrics["calls_per_sample"].value > 1
    assert metrics["items_per_second"].value == pytest.approx(3 / timing.mean_sec)
    assert str(timing).startswith("sorted\n  time ")


def test_a_comparison_stops_at_a_verdict():
    result = compare_calls(lambda: time.sleep(0.001), lambda: time.sleep(0.03))
    assert result.verdict == "worse"
    assert 1 < result.lower <= result.ratio <= result.upper
    assert result.speedup_ratio < 1
    assert result.p_value < 0.05
    assert result.rounds == len(result.differences_sec) >= 8
    assert result.summary.startswith("`candidate` is ")
    assert result.summary in str(result)


@pytest.mark.parametrize("rounds", [8, 20])
def test_fixed_rounds_get_a_fixed_sample_test(rounds):
    calls = []
    result = compare_calls(partial(calls.append, "a"), partial(calls.append, "b"), rounds=rounds)
    assert calls.count("a") == calls.count("b") == 3 + 3 * rounds
    assert (result.rounds, result.calls_per_arm, result.warmup) == (rounds, 3, 3)
    differences = np.array(result.differences_sec)
    if rounds <= 16:
        oracle = stats.permutation_test((differences,), np.sum, permutation_type="samples")
    else:
        oracle = stats.wilcoxon(differences)
    # Sums of whole nanoseconds tie, and rounding decides a few of those ties.
    assert result.p_value == pytest.approx(oracle.pvalue, abs=0.05)


def test_an_exception_arrives_with_its_traceback():
    def explode():
        raise KeyError("from the call")

    for attempt in (partial(time_calls, explode), partial(compare_calls, int, explode)):
        with pytest.raises(KeyError) as caught:
            attempt()
        assert traceback.extract_tb(caught.tb)[-1].name == "explode"


def test_ctrl_c_reaches_a_call_that_runs_no_python():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    with pytest.raises(KeyboardInterrupt):
        time_calls(partial(sum, range(100_000)), iterations=10_000_000)
    signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize(
    ("attempt", "complaint"),
    [
        (partial(time_calls, int, iterations=0), "iterations"),
        (partial(time_calls, int, warmup=-1), "warmup"),
        (partial(time_calls, int, percentiles=[101]), "percentiles"),
        (partial(time_calls, int, max_time=-1), "time limit"),
        (partial(time_calls, int, device="abacus"), "abacus"),
        (partial(compare_calls, int, int, rounds=3), "even"),
        (partial(compare_calls, int, int, calls_per_arm=0), "calls_per_arm"),
    ],
)
def test_bad_arguments_are_refused(attempt, complaint):
    with pytest.raises(ValueError, match=complaint):
        attempt()


def test_results_survive_their_dict_form():
    for result in (time_calls(list), compare_calls(list, dict, rounds=8)):
        assert type(result).from_dict(json.loads(json.dumps(result.to_dict()))) == result


def test_several_named_candidates_are_ranked():
    calls = {name: lambda n=n: sum(range(n)) for name, n in [("a", 3000), ("b", 30000), ("c", 300)]}
    for ranking in compare_calls(calls), compare_calls(calls.pop("a"), calls):
        assert list(ranking.ranks.values()) == [1, 2, 3]
        assert list(ranking.ranks)[::2] == ["c", "b"]
        assert [each.verdict for each in ranking.comparisons.values()] == ["worse", "better"]
        assert str(ranking).splitlines()[-3].split()[:2] == ["1", "c"]
    with pytest.raises(ValueError, match="no candidate"):
        compare_calls({"a": list})


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ({"loss": math.nan, "parts": [1, 2]}, r"result\['loss'\] is nan, not 0.5"),
        ({"loss": 0.501, "parts": [1, 2]}, "is 0.501, not 0.5"),
        ({"loss": 0.5, "parts": [1]}, r"\['parts'\]\[1\] is only in that of 'baseline'"),
        ({"loss": "0.5", "parts": [1, 2]}, "is '0.5', not 0.5"),
        (None, "is only in that of"),
    ],
)
def test_a_candidate_whose_result_differs_is_refused(wrong, complaint):
    right, close = {"loss": 0.5, "parts": [1, 2]}, {"parts": (1.0, 2), "loss": 0.500001}
    assert compare_calls(lambda: right, lambda: close, check=True, rounds=2).rounds == 2
    with pytest.raises(ValueError, match=complaint):
        compare_calls(lambda: right, lambda: wrong, check=True)


def test_arrays_are_checked_even_if_both_calls_fill_one_buffer():
    buffer = np.zeros(4, np.float32)

    def filling(*values):
        return lambda: np.add(values, 0, out=buffer)

    right, off = filling(1, 2, math.inf, math.nan), filling(1, 2.1, math.inf, math.nan)
    compare_calls(right, off, rtol=0.06, rounds=2)
    with pytest.raises(ValueError, match=r"differs in 1 of 4 elements, as by 2\.1 for 2 "):
        compare_calls(right, off, rtol=0.04)
    with pytest.raises(ValueError, match=r"has the shape \(1, 4\), not \(4,\)"):
        compare_calls(right, lambda: right()[None], check=True)
    with pytest.raises(ValueError, match="returns nothing to check"):
        compare_calls(lambda: None, lambda: None, check=True)
