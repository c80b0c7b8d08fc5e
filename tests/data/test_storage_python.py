import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from tare.core import Metric, MetricDef, MetricDirection, Point, Run, TrendSeries
from tare.storage import Store

START = datetime(2020, 1, 1, tzinfo=timezone.utc)


def run_on(day, value=1.0, *, name="sort", unit=None, **fields):
    point = Point(name=name, scenario="", tags={"lib": "jax"}, metrics={"t": Metric(value=value)})
    defs = {"t": MetricDef(name="t", unit=unit, direction=MetricDirection.LOWER)} if unit else {}
    return Run(
        id=f"day{day}",
        timestamp=START + timedelta(day),
        points=(point,),
        metric_defs=defs,
        **fields,
    )


def ids(runs):
    return [run.id for run in runs]


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "new" / "store")


def test_a_run_comes_back_equal(store):
    run = run_on(1, metadata={"nested": [1, {"é": None}]}, commit="abc")
    assert store.save(run).exists()
    assert Store(store.path).load("day1") == store.latest() == store.find("latest") == run


def test_what_is_absent_is_file_not_found(store, tmp_path):
    with pytest.raises(FileNotFoundError, match="no runs"):
        store.latest()
    store.save(run_on(10))
    for absent in (store.load, store.set_baseline, store.ingest, store.delete_alias):
        with pytest.raises(FileNotFoundError):
            absent("day1")
    assert store.get_baseline() is None
    with pytest.raises(FileNotFoundError, match="no store"):
        Store(tmp_path / "mistyped", create=False)
    assert not (tmp_path / "mistyped").exists()


def test_replacing_a_run_is_not_silent_and_moves_no_baseline(store):
    store.save(run_on(1))
    store.set_baseline("day1")
    with pytest.raises(ValueError, match="a different run"):
        store.save(run_on(1, 2.0), replace=False)
    with pytest.warns(UserWarning, match="replaced"):
        store.save(run_on(1, 2.0))
    assert store.list_runs() == [run_on(1, 2.0)]
    assert store.get_baseline() == run_on(1)


def test_times_with_and_without_an_offset_are_ordered(store):
    for day in range(3):
        run = run_on(day)
        local = (START + timedelta(minutes=day)).astimezone()
        store.save(replace(run, timestamp=local.replace(tzinfo=None) if day == 1 else local))
    assert ids(store.list_runs()) == ["day2", "day1", "day0"]


def test_a_trend_follows_renaming_and_units(store):
    store.save(run_on(1, 1500.0, name="old", unit="ms", commit="0123456789"))
    store.save(run_on(2, 2.0, unit="s", branch="main"))
    store.set_alias("old", "sort")
    trend = store.extract_trend("t", "sort", {"lib": "jax"})
    assert [point.value for point in trend.points] == [1.5, 2.0]
    assert str(trend).splitlines()[1].split() == [
        *("2020-01-02", "00:00", "day1", "01234567", "1.500", "s")
    ]
    assert TrendSeries.from_dict(trend.to_dict()) == trend
    assert len(store.extract_trend("t", "sort", {}, branch="main").points) == 1
    assert store.extract_trend("t", "s*", {}).points == ()


def test_a_trend_shows_its_change_in_a_notebook(store):
    for day in range(20):
        store.save(run_on(day, 10.0 + day % 2 / 10 + 5 * (day >= 12), unit="ms", commit=f"c{day}"))
    page = store.extract_trend("t", "sort", {})._repr_html_()
    assert "in 20 runs, last for the worse" in page
    assert "c11..c12" in page
    assert store.extract_trend("t", "absent", {})._repr_html_() is None


def test_configured_definitions_reach_runs(store):
    config = {"metric_defs": {"t": {"unit": "s", "direction": "lower"}}, "other": 1}
    (store.path / "config.json").write_text(json.dumps(config))
    store.save(run_on(1))
    assert Store(store.path).metric_defs == run_on(1, unit="s").metric_defs
    assert store.latest() == run_on(1, unit="s")


def test_an_export_is_ingested_whole(store, tmp_path):
    for day in range(4):
        store.save(run_on(day))
    store.set_baseline("day0", "v1")
    store.set_alias("sort", "order")
    assert store.prune(keep=2, older_than=timedelta(1)) == ["day1"]
    store.export(tmp_path / "all.jsonl")

    copy = Store(tmp_path / "copy")
    assert copy.ingest(tmp_path / "all.jsonl") == run_on(3)
    assert copy.list_runs() == store.list_runs()
    assert (copy.baselines(), copy.aliases()) == ({"v1": "day0"}, {"sort": "order"})


def test_a_store_crosses_threads_pickles_and_directories(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = pickle.loads(pickle.dumps(Store()))
    monkeypatch.chdir("/")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(store.save, map(run_on, range(24))))
    assert len(Store(tmp_path / ".tare").list_runs()) == 24


def random_run(rng, day):
    def point():
        tags = {key: rng.choice("xy") for key in "jk" if rng.random() < 0.7}
        metrics = {key: Metric(value=rng.random(), lower=0.0) for key in "tu" if rng.random() < 0.7}
        return Point(name=rng.choice("ab"), scenario=rng.choice("pq"), tags=tags, metrics=metrics)

    points = tuple(point() for _ in range(rng.randrange(6)))
    return replace(run_on(day, branch=rng.choice(["main", "topic", None])), points=points)


@pytest.mark.heavy
def test_a_calibrax_folder_gives_the_answers_that_calibrax_does(tmp_path):
    calibrax = pytest.importorskip("calibrax.storage")
    from calibrax.core import Run as TheirRun

    rng, theirs = random.Random(5), calibrax.Store(tmp_path)
    for day in rng.sample(range(40), 40):
        theirs.save(TheirRun.from_dict(random_run(rng, day).to_dict()))
    theirs.set_baseline("day7")
    (tmp_path / "runs/bad.json").write_text("{]")
    with pytest.warns(UserWarning, match="bad.json"):
        ours = Store(tmp_path)
    (tmp_path / "runs/bad.json").unlink()

    assert ours.get_baseline().to_dict() == theirs.get_baseline().to_dict()
    for branch in (None, "main"):
        assert ids(ours.list_runs(branch)) == ids(theirs.list_runs(branch))
    for tags in ({}, {"j": "x"}, {"j": "y", "k": "x"}, {"j": "z"}):
        assert sorted(ids(ours.query(**tags))) == sorted(ids(theirs.query(**tags)))
        for n_runs in (None, 0, 3):
            found, expected = (
                each.extract_trend("t", "a", tags, n_runs=n_runs) for each in (ours, theirs)
            )
            assert found.to_dict() == expected.to_dict()
