"""The C statistics, called through ctypes, against SciPy and NumPy."""

import ctypes as c

import numpy as np
import pytest
from scipy import stats

SIZES = [(2, 3), (5, 5), (8, 300), (9, 9), (40, 25), (2000, 1500)]


def structure(*fields):
    return type("Structure", (c.Structure,), {"_fields_": list(fields)})


def doubles(names):
    return [(name, c.c_double) for name in names.split()]


Summary = structure(("count", c.c_size_t), *doubles("mean median min max stddev cv mad"))
Interval = structure(*doubles("estimate lower upper confidence"))
Result = structure(*doubles("statistic p least_p effect df"), ("exact", c.c_bool))
Bootstrap = structure(
    ("size", c.c_size_t),
    ("statistic", c.c_int),
    ("method", c.c_int),
    *doubles("level confidence"),
    ("resamples", c.c_size_t),
)


@pytest.fixture(scope="module")
def call(build):
    library = c.CDLL(str(build / "libtare.so"))

    def convert(argument):
        if isinstance(argument, np.ndarray):
            return c.c_void_p(argument.ctypes.data)
        if isinstance(argument, c.Structure):
            return c.byref(argument)
        return c.c_double(argument) if isinstance(argument, float) else c.c_size_t(argument)

    def call(name, out, *arguments):
        assert getattr(library, f"tare_{name}")(*map(convert, (out, *arguments))) == 0
        return out

    return call


def near(expected):
    return pytest.approx(expected, rel=1e-8, abs=1e-300)


def samples(sizes, ties):
    random = np.random.default_rng(sum(sizes))
    for shift in (0, 0.3, 2):
        a, b = random.normal(0, 1, sizes[0]), random.normal(shift, 2, sizes[1])
        yield (np.round(a * 2), np.round(b * 2)) if ties else (a, b)


@pytest.mark.parametrize("count", [2, 3, 10, 1001])
def test_summaries_and_intervals(call, count):
    x = 1e6 + np.random.default_rng(count).lognormal(size=count)
    summary = call("summarize", Summary(), x, count)
    assert [summary.mean, summary.median, summary.stddev, summary.mad] == near(
        [x.mean(), np.median(x), x.std(ddof=1), stats.median_abs_deviation(x)]
    )
    levels = np.linspace(0, 1, 21)
    assert call("quantiles", np.empty(21), x, count, levels, 21) == near(np.quantile(x, levels))
    for confidence in (0.5, 0.95, 0.9999):
        ours = call("mean_interval", Interval(), x, count, confidence)
        half_width = stats.t.isf((1 - confidence) / 2, count - 1) * stats.sem(x)
        assert ours.upper - ours.estimate == pytest.approx(half_width, rel=1e-7)


@pytest.mark.parametrize("count", [6, 7, 20, 501])
def test_median_interval(call, count):
    x = np.random.default_rng(count).normal(size=count)
    ours = call("median_interval", Interval(), x, count, 0.95)
    assert (ours.lower, ours.upper) == tuple(stats.quantile_test(x).confidence_interval(0.95))


def test_outliers(call):
    x = np.random.default_rng(1).standard_cauchy(500)
    scores = 0.6745 * abs(x - np.median(x)) / stats.median_abs_deviation(x)
    assert list(call("find_outliers", np.empty(500, bool), x, 500, 3.5)) == list(scores > 3.5)


@pytest.mark.parametrize("sizes", SIZES)
def test_welch(call, sizes):
    for a, b in samples(sizes, ties=False):
        ours = call("welch_test", Result(), a, len(a), b, len(b))
        theirs = stats.ttest_ind(a, b, equal_var=False)
        assert [ours.statistic, ours.p, ours.df] == near([*theirs, theirs.df])
        cohens_d = stats.ttest_ind(a, b).statistic * np.sqrt(1 / len(a) + 1 / len(b))
        assert ours.effect == near(cohens_d)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("sizes", SIZES)
def test_mann_whitney(call, sizes, ties):
    for a, b in samples(sizes, ties):
        ours = call("mann_whitney_test", Result(), a, len(a), b, len(b))
        assert [ours.statistic, ours.p] == near(list(stats.mannwhitneyu(a, b)))
        assert ours.effect == pytest.approx(np.sign(a[:, None] - b).mean())


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("count", [3, 8, 13, 14, 50, 51, 1000])
def test_wilcoxon(call, count, ties):
    for a, b in samples((count, count), ties):
        ours = call("wilcoxon_test", Result(), a, b, count)
        assert [ours.statistic, ours.p] == near(list(stats.wilcoxon(a, b)))
        effect = call("paired_effect_size", np.empty(1), a, b, count)[0]
        assert effect == pytest.approx(stats.ttest_rel(a, b).statistic / np.sqrt(count))


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("count", [2, 7, 12])
def test_sign_flip(call, count, ties):
    for a, b in samples((count, count), ties):
        theirs = stats.permutation_test((a - b,), np.sum, permutation_type="samples")
        assert call("sign_flip_test", Result(), a, b, count).p == near(theirs.pvalue)


def test_adjustments(call):
    p = np.round(np.random.default_rng(1).uniform(size=40) ** 4, 3)
    assert call("adjust_p_values", np.empty(40), p, 40, 1) == near(stats.false_discovery_control(p))
    holm = [min(1, max(q * sum(p >= q) for q in p[p <= own])) for own in p]
    assert call("adjust_p_values", np.empty(40), p, 40, 0) == near(holm)


@pytest.mark.parametrize("method", ["BCa", "percentile"])
@pytest.mark.parametrize(("level", "count"), [(None, 25), (None, 301), (0.5, 200), (0.8, 301)])
def test_bootstrap(call, method, level, count):
    """The streams of random numbers differ, so bounds agree only to Monte Carlo error."""

    def statistic(x, axis=-1):
        return np.mean(x, axis) if level is None else np.quantile(x, level, axis)

    x = np.random.default_rng(count).lognormal(size=count)
    options = Bootstrap(
        c.sizeof(Bootstrap), 2 if level else 0, method == "percentile", level or 0, 0.9, 200_000
    )
    ours = call("bootstrap", Interval(), x, count, options)
    theirs = stats.bootstrap(
        (x,), statistic, n_resamples=50_000, confidence_level=0.9, method=method, rng=1
    ).confidence_interval
    assert ours.estimate == near(statistic(x))
    bounds = [ours.lower, ours.upper]
    if level is None:
        assert bounds == pytest.approx(list(theirs), abs=0.02 * (theirs.high - theirs.low))
    else:  # these bounds fall on values of the sample, so chance can move them to a neighbour
        ranks = np.searchsorted(np.sort(x), [bounds, theirs])
        assert ranks[0] == pytest.approx(ranks[1], abs=1)
