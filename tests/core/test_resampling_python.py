"""The functions that calibrax has had since 0.1.11, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import stats
from tare.statistics import bootstrap_interval, outlier_mask, summarize

X = np.random.default_rng(0).normal(10, 2, 200)
Y = X + np.random.default_rng(1).normal(0, 2, 200)


def correlation(x, y):
    return np.corrcoef(np.asarray(x), np.asarray(y))[0, 1]


def test_a_summary_agrees_with_numpy():
    found = summarize(X)
    assert (found.minimum, found.maximum, found.is_stable) == (X.min(), X.max(), False)
    assert [found.mean, found.median, found.std] == pytest.approx(
        [X.mean(), np.median(X), X.std(ddof=1)]
    )


def test_the_mask_marks_outliers_in_place():
    assert outlier_mask([1.0, 1.1, 9.0, 0.9, 1.0]) == [False, False, True, False, False]
    assert outlier_mask([]) == []


def test_rows_are_drawn_together_as_scipy_draws_them():
    found = bootstrap_interval(correlation, X, Y, key=1, num_resamples=2000)
    expected = stats.bootstrap(
        (X, Y), correlation, paired=True, method="percentile", vectorized=False, random_state=1
    )
    assert (found.lower, found.upper) == pytest.approx(expected.confidence_interval, abs=0.01)
    assert (found.value, len(found.samples)) == (correlation(X, Y), 2000)


@pytest.mark.parametrize("framework", ["torch", "jax.numpy"])
def test_a_frameworks_arrays_reach_the_statistic_as_such(framework):
    array = pytest.importorskip(framework, reason=f"{framework} is not installed").asarray(X)
    found = bootstrap_interval(lambda x: x.mean(), array, key=3, num_resamples=20)
    plain = bootstrap_interval(np.mean, list(X), key=3, num_resamples=20)
    assert found.samples == pytest.approx(plain.samples)


def test_a_jax_key_is_a_seed():
    jax = pytest.importorskip("jax", reason="jax is not installed")
    first, again, other = (
        bootstrap_interval(np.mean, X, key=jax.random.key(seed), num_resamples=5)
        for seed in (0, 0, 1)
    )
    assert first == again != other


@pytest.mark.parametrize("data", [(), ([],), ([1.0], [1.0, 2.0])])
def test_data_of_no_common_length_are_refused(data):
    with pytest.raises(ValueError, match="arrays of one length"):
        bootstrap_interval(max, *data, key=0)
