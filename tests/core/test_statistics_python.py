import math
from array import array

import numpy as np
import pytest
from scipy import stats
from tare import statistics
from tare.statistics import StatisticalAnalyzer

A = [10.1, 9.8, 10.3, 10.0, 9.9, 10.2, 10.4, 9.7]
B = [10.65, 10.52, 11.04, 10.15, 10.83, 10.61, 10.33, 10.98]


def test_a_summary_has_students_interval():
    result = StatisticalAnalyzer().summarize(A)
    assert (result.mean, result.std, result.n) == pytest.approx((10.05, np.std(A, ddof=1), 8))
    assert (result.ci_lower, result.ci_upper) == pytest.approx(
        stats.t.interval(0.95, 7, 10.05, stats.sem(A))
    )
    assert result.is_stable is True
    assert type(result).from_dict(result.to_dict()) == result
    assert "9.845 to 10.25" in str(result)


@pytest.mark.parametrize(("samples", "stable"), [([5], None), ([-1, 1], None), ([-1, -9], False)])
def test_stability_is_not_claimed_without_grounds(samples, stable):
    assert StatisticalAnalyzer().summarize(samples).is_stable is stable


@pytest.mark.parametrize(
    "make", [tuple, iter, np.array, np.float32, bytes, lambda x: array("i", x)]
)
def test_any_iterable_of_numbers_will_do(make):
    assert StatisticalAnalyzer().summarize(make([1, 2, 3, 4, 5, 6, 7, 12])).mean == 5


@pytest.mark.parametrize("samples", [[], [1, math.nan], [math.inf]])
def test_bad_samples_are_refused(samples):
    with pytest.raises(ValueError, match=r"empty|NaN|infinite"):
        StatisticalAnalyzer().bootstrap_ci(samples)


def test_the_bootstrap_repeats_itself():
    analyzer = StatisticalAnalyzer()
    assert analyzer.bootstrap_ci(B) == analyzer.bootstrap_ci(B)
    assert analyzer.bootstrap_ci(B) != StatisticalAnalyzer(seed=1).bootstrap_ci(B)
    lower, upper = analyzer.bootstrap_ci(range(1000), statistic=0.9, method="bca")
    assert 870 < lower < 900 < upper < 930
    for confidence in (0, 95):
        with pytest.raises(ValueError, match="confidence"):
            analyzer.bootstrap_ci(A, confidence)


def test_outliers():
    analyzer = StatisticalAnalyzer()
    assert analyzer.detect_outliers([*A, 14.0]) == [8]
    assert analyzer.detect_outliers([5, 5, 5, 5, 900]) == [4]
    assert analyzer.detect_outliers([]) == []


def test_the_tests_match_scipy():
    assert statistics.welch_t_test(A, B) == pytest.approx(stats.ttest_ind(A, B, equal_var=False))
    assert statistics.mann_whitney_u(A, B) == pytest.approx(stats.mannwhitneyu(A, B))
    paired = statistics.paired_significance_test(A, B)
    assert (paired.statistic, paired.p_value) == pytest.approx(stats.wilcoxon(A, B))
    assert paired.signed_effect_size == pytest.approx(stats.ttest_rel(A, B).statistic / 8**0.5)
    assert (paired.significant, paired.note) == (True, None)
    assert statistics.effect_size(A, B) == pytest.approx(2.116523389)
    assert statistics.effect_size(A, B, signed=True) == pytest.approx(-2.116523389)


def test_too_few_pairs_are_pointed_out():
    assert "0.0625" in statistics.paired_significance_test(A[:5], B[:5]).note
    with pytest.raises(ValueError, match="equally long"):
        statistics.paired_significance_test(A, B[:5])


def test_intervals_quantiles_and_adjustments():
    assert statistics.median_interval(A)[1:3] == (9.7, 10.4)
    trend = range(100)
    assert (
        statistics.mean_interval(trend, serial=True).upper > statistics.mean_interval(trend).upper
    )
    assert statistics.quantiles(A, [0.1, 0.9]) == pytest.approx(np.quantile(A, [0.1, 0.9]))
    assert statistics.adjust_p_values([0.01, 0.04]) == (0.02, 0.04)
