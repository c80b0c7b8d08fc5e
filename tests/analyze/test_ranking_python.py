import csv
import io
import json
import math
import os
import random
from pathlib import Path

import pytest
from tare.analysis.comparison import compare_configurations
from tare.analysis.pareto import pareto_front
from tare.analysis.ranking import aggregate_score, rank_table
from tare.analysis.scaling import scaling_fit
from tare.core import Metric, MetricDef, MetricDirection, Point, Run
from tare.export import to_csv, to_markdown

DEFS = {
    name: MetricDef(name=name, unit=unit, direction=MetricDirection(direction))
    for name, unit, direction in [
        ("speed", "/s", "higher"),
        ("mem", "MB", "lower"),
        ("n", "", "info"),
    ]
}


def point(framework, name="f", scenario="s", **values):
    metrics = {k: v if isinstance(v, Metric) else Metric(value=v) for k, v in values.items()}
    return Point(name=name, scenario=scenario, tags={"framework": framework}, metrics=metrics)


def run_of(*points):
    return Run(points=points, metric_defs=DEFS)


def sampled(*samples):
    return Metric(value=sum(samples) / len(samples), samples=samples)


def test_a_notebook_shows_a_rankings_warnings():
    table = rank_table(run_of(point("a", speed=1), point("b", speed=2)), "speed", "absent")
    assert table.warnings
    assert table._repr_html_().count('class="warning"') == len(table.warnings)


def test_scenarios_are_ranked_apart():
    run = run_of(
        point("a", speed=10),
        point("b", speed=40),
        point("a", scenario="t", speed=2),
        point("b", scenario="t", speed=2),
    )
    table = rank_table(run, "speed")
    assert f"{table[0].label} ranks first" in table._repr_html_()
    assert [(e.scenario, e.label, e.rank, e.is_best, e.delta_from_best) for e in table] == [
        ("s", "b", 1, True, 0),
        ("s", "a", 2, False, 75),
        ("t", "a", 1, True, 0),
        ("t", "b", 1, True, 0),
    ]
    assert table[1].tied_with_best is None
    assert "4.00×" in str(table)
    assert rank_table(run, "absent") == rank_table(Run(), "speed") == []


def test_a_direction_is_never_guessed():
    run = run_of(point("a", latency=2, n=1), point("b", latency=1, n=2))
    for metric in ("latency", "n"):
        with pytest.raises(ValueError, match="give its direction"):
            rank_table(run, metric)
    assert rank_table(run, "latency", direction="lower")[0].label == "b"
    with pytest.raises(ValueError, match="'latency'"):
        pareto_front(run.points, "latency", "n")


def test_a_missing_value_stays_missing_through_a_file(tmp_path):
    run_of(point("a", mem=math.nan), point("b", mem=7)).save(tmp_path / "run.json")
    run = Run.load(tmp_path / "run.json")
    table = rank_table(run, "mem")
    assert [entry.label for entry in table] == ["b"]
    assert [absent.label for absent in table.unranked] == ["a"]
    with pytest.warns(UserWarning, match="a has no score"):
        assert aggregate_score(run, {"mem": 1}) == {"b": 1}


def test_a_best_of_zero_is_infinitely_better():
    worse = rank_table(run_of(point("a", mem=0), point("b", mem=2)), "mem")[1]
    assert (worse.delta_from_best, worse.ratio) == (0, math.inf)


def test_a_newcomer_reorders_min_max_scores_but_not_geometric_ones():
    pair = point("a", speed=100, mem=20), point("b", speed=90, mem=10)
    weights = {"speed": 3, "mem": 2}
    two, three = run_of(*pair), run_of(*pair, point("c", speed=1, mem=20))
    assert aggregate_score(two, weights) == pytest.approx({"a": 0.6, "b": 0.4})
    assert aggregate_score(three, weights)["b"] == pytest.approx(0.6 * 89 / 99 + 0.4)
    for run in (two, three):
        scores = aggregate_score(run, weights, method="geometric")
        assert (scores["a"], scores["b"]) == pytest.approx((0.5**0.4, 0.9**0.6))


@pytest.mark.parametrize("weights", [{"speed": -1}, {"sped": 1}, {"speed": 0}, {}, {"n": 1}])
def test_bad_weights_are_rejected(weights):
    with pytest.raises(ValueError, match=r"weight|no point has|direction"):
        aggregate_score(run_of(point("a", speed=1, n=1)), weights)


def test_configurations_are_matched_and_info_metrics_have_no_vote():
    slow = run_of(point("x", "small", speed=10, n=9), point("x", "large", speed=1, n=9))
    fast = run_of(point("y", "large", speed=2, n=1), point("y", "small", speed=20, n=1))
    report = compare_configurations({"slow": slow, "fast": fast})
    assert "fast ranks first" in report._repr_html_()
    (speed,) = report.metric_comparisons
    assert speed.improvement_factors == pytest.approx({"fast": 1, "slow": 2})
    assert len(speed.by_benchmark) == 4
    assert (report.overall_winner, report.significant) == ("fast", None)
    assert json.loads(json.dumps(report.to_dict()))["winner_by_metric"] == {"speed": "fast"}
    other_tag = compare_configurations({"slow": slow, "fast": slow}, group_by_tag="variant")
    assert (other_tag.overall_winner, other_tag.significant) == ("slow", False)
    assert compare_configurations({"slow": slow, "fast": fast}, ["absent"]).scores == {}
    with pytest.raises(ValueError, match="at least 2"):
        compare_configurations({"slow": slow})


@pytest.mark.parametrize("method", ["min_max", "geometric"])
@pytest.mark.parametrize(("shift", "significant"), [(0.5, False), (20, True)])
def test_the_winner_is_tested(method, shift, significant):
    runs = {
        label: run_of(point("x", speed=sampled(*(level + step for step in (-2, -1, 0, 1, 2)))))
        for label, level in [("old", 100), ("new", 100 + shift)]
    }
    report = compare_configurations(runs, method=method)
    assert (report.overall_winner, report.significant) == ("new", significant)
    assert report.metric_comparisons[0].significant is significant
    assert ("within noise" in str(report)) is not significant


def test_fronts_keep_order_and_duplicates_and_refuse_nan():
    points = [
        point("a", speed=1, mem=1, n=1),
        point("b", speed=1, mem=2, n=2),
        point("c", speed=5),
        point("d", speed=1, mem=1, n=1),
    ]
    assert pareto_front(points, "speed", "mem", metric_defs=DEFS) == [points[0], points[3]]
    wide = pareto_front(points, "speed", "mem", "n", metric_defs=DEFS, directions={"n": "higher"})
    assert wide == [points[0], points[1], points[3]]
    with pytest.raises(ValueError, match="'mem' of 'f' is nan"):
        pareto_front([point("a", speed=1, mem=math.nan)], "speed", "mem", metric_defs=DEFS)


def test_a_scaling_fit_rounds_as_calibrax_does():
    law = scaling_fit([1, 2, 4, 8, 0], [3, 6.2, 11.8, 24.5, 1])
    assert law.coefficient == pytest.approx(3.022014459)
    assert (law.exponent, law.r_squared, law.complexity) == (1.0018, 0.999403, "O(n)")
    assert str(law) == "O(n): 3.022 * n^1.00, exponent 0.93 to 1.08, R² 0.999, 1 dropped"
    for sizes, values in [([], []), ([1, 2, 3], [1, 2]), ([4], [2])]:
        with pytest.raises(ValueError, match="sizes"):
            scaling_fit(sizes, values)


def test_exports_follow_each_other():
    runs = [run_of(point("a", '=cmd,"x"', speed=1 / 3)), run_of(point("b", mem=-2))]
    first, second = csv.DictReader(io.StringIO(to_csv(runs)))
    assert (first["name"], float(first["value"])) == ('\'=cmd,"x"', 1 / 3)
    assert (json.loads(second["tags"]), second["value"]) == ({"framework": "b"}, "-2")
    assert to_csv([]).startswith("run,")
    assert to_markdown(runs).count("| Benchmark |") == 2


def test_p_values_and_intervals_agree_with_scipy():
    stats = pytest.importorskip("scipy.stats")
    draw = random.Random(5)
    groups = [[draw.gauss(10 + 2 * at, 1 + at) for _ in range(9 + 5 * at)] for at in range(3)]
    table = rank_table(
        run_of(*(point(str(at), mem=sampled(*g)) for at, g in enumerate(groups))), "mem"
    )
    for entry in table[1:]:
        welch = stats.ttest_ind(groups[0], groups[int(entry.label)], equal_var=False)
        assert entry.p_value == pytest.approx(3 * welch.pvalue)
    law = scaling_fit(groups[0], groups[1][:9])
    line = stats.linregress([*map(math.log, groups[0])], [*map(math.log, groups[1][:9])])
    reach = stats.t.ppf(0.975, 7) * line.stderr
    assert law.exponent_upper == pytest.approx(line.slope + reach, abs=1e-4)


@pytest.mark.heavy
def test_calibrax_agrees_where_it_is_right():
    theirs = pytest.importorskip("calibrax.analysis")
    convert = pytest.importorskip("calibrax.core").Run.from_dict
    draw = random.Random(9)
    for _ in range(20):
        points = [point(str(at), speed=draw.random(), mem=draw.random()) for at in range(6)]
        run, weights = run_of(*points), {"speed": draw.random(), "mem": draw.random()}
        peer = convert(run.to_dict())
        for own, other in zip(rank_table(run, "mem"), theirs.rank_table(peer, "mem"), strict=True):
            assert {key: own.to_dict()[key] for key in other.to_dict()} == pytest.approx(
                other.to_dict()
            )
        assert aggregate_score(run, weights) == pytest.approx(theirs.aggregate_score(peer, weights))
        front = theirs.pareto_front(peer.points, "speed", "mem", metric_defs=peer.metric_defs)
        own = pareto_front(points, "speed", "mem", metric_defs=DEFS)
        assert [each.tags for each in own] == [each.tags for each in front]

        runs = {f"config {at}": run_of(each) for at, each in enumerate(points)}
        own = compare_configurations(runs)
        other = theirs.compare_configurations({k: convert(r.to_dict()) for k, r in runs.items()})
        assert own.overall_winner == other.overall_winner
        for a, b in zip(own.metric_comparisons, other.metric_comparisons, strict=True):
            assert (a.metric_name, a.values) == (b.metric_name, b.values)
            assert a.improvement_factors == pytest.approx(b.improvement_factors)


@pytest.mark.skipif("TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES names no sample folder")
def test_the_calibrax_sample():
    run = Run.load(Path(os.environ["TARE_SAMPLES"], "calibrax/current_run.json"))
    deltas = {entry.label: entry.delta_from_best for entry in rank_table(run, "throughput")}
    assert deltas == pytest.approx({"cedar": 0, "alder": 100 / 18, "birch": 248 / 18})
    scores = aggregate_score(run, {"throughput": 3, "peak_rss_mb": 1})
    assert scores == pytest.approx({"cedar": 0.8928571429, "alder": 0.4475806452, "birch": 0.25})
    assert list(scores) == ["cedar", "alder", "birch"]
