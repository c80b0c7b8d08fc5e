import random
from datetime import datetime, timedelta

import pytest
from tare.analysis.changepoint import ChangePoint, detect_change_points
from tare.core import TrendPoint, TrendSeries

START = datetime(2026, 3, 1)
METHODS = ["pelt", "binseg", "window"]


def trend_of(values):
    points = tuple(
        TrendPoint(run_id=f"run{i}", timestamp=START + timedelta(i), value=value, commit=f"c{i}")
        for i, value in enumerate(values)
    )
    return TrendSeries(metric="time", point_name="decode", points=points)


def indexes(values, **options):
    return [change.index for change in detect_change_points(values, **options)]


@pytest.mark.parametrize("method", METHODS)
def test_a_change_has_its_exact_place_size_and_run(method):
    (change,) = detect_change_points(trend_of([120] * 7 + [100] * 13), method=method)
    assert (change.index, change.magnitude, change.shift) == (7, 20, -20)
    assert (change.run_id, change.timestamp) == ("run7", START + timedelta(days=7))
    assert str(change) == "step at index 7: 120 to 100 (-16.7%), commit c7"
    assert ChangePoint.from_dict(change.to_dict()) == change


def test_what_calibrax_writes_is_read_and_written_alike():
    assert ChangePoint.from_dict({"index": 5, "magnitude": 2.0}) == ChangePoint(5, 2.0)
    assert ChangePoint(5, 2.0).to_dict() == {"index": 5, "magnitude": 2.0}


def test_small_units_hide_nothing_and_large_noise_shows_nothing():
    assert indexes([0.010] * 10 + [0.020] * 10) == [10]
    source = random.Random(1)
    alarms = sum(bool(indexes(source.gauss(1000, 20) for _ in range(30))) for _ in range(300))
    assert alarms <= 15


@pytest.mark.parametrize(("method", "saved"), [("pelt", 500), ("binseg", 500), ("window", 150)])
def test_a_cut_must_save_its_penalty_in_squared_error(method, saved):
    values = [0] * 10 + [10] * 10
    assert indexes(values, method=method, penalty=saved - 1) == [10]
    assert indexes(values, method=method, penalty=saved + 1) == []
    assert indexes(values, method=method, penalty=0) == [10]


def test_only_pelt_sees_that_two_cuts_pay_together():
    values = [0] * 30 + [10] * 4 + [0] * 30
    assert indexes(values, penalty=100) == [30, 34]
    assert indexes(values, penalty=100, method="binseg") == []
    assert indexes(values, min_size=5) == []


@pytest.mark.parametrize(
    ("values", "options", "complaint"),
    [
        ([1, 2], {}, "at least 3 points"),
        ([1] * 9, {"method": "guess"}, "Unknown method"),
        ([1] * 9, {"min_size": 0}, "min_size"),
        ([1] * 9, {"penalty": -1}, "penalty"),
        ([1, 2, float("nan")], {}, "index 2 is NaN"),
    ],
)
def test_bad_arguments_are_value_errors(values, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        detect_change_points(trend_of(values), **options)
