from datetime import datetime, timezone

import pytest
from tare.core import BenchmarkResult, Run, load_runs, merge_runs


def test_load_reads_any_format_with_options(root, tmp_path):
    assert Run.load(root / "tests/fixtures/formats/go.txt").points[0].name == "BenchmarkEncode"
    (tmp_path / "a.csv").write_text("name;time\na;1,500\n")
    with pytest.raises(ValueError, match=r"a\.csv: line 2: '1,500'"):
        Run.load(tmp_path / "a.csv")
    run = Run.load(tmp_path / "a.csv", format="csv", decimal_mark=",", columns=["time (s)"])
    assert run.points[0].metrics["time"].value == 1.5
    with pytest.raises(FileNotFoundError):
        load_runs(tmp_path / "absent")


def test_a_folder_is_loaded_past_a_bad_file_and_merged(tmp_path):
    for name, text in {"1": "name,time_s\na,1\na,2\n", "2": "", "3": "name,time_s\na,6\n"}.items():
        (tmp_path / name).write_text(text)
    with pytest.warns(UserWarning, match="2: it is empty"):
        runs = load_runs(tmp_path)
    merged = merge_runs(runs)
    time = merged.points[0].metrics["time"]
    assert (time.value, list(time.samples), list(time.blocks)) == (3, [1, 2, 6], [0, 0, 1])
    assert merged.metadata["merged_from"] == [run.id for run in runs]
    with pytest.raises(ValueError, match="no Runs"):
        merge_runs([])


def test_a_benchmark_result_reads_as_its_conversion_does(root):
    path = root / "tests/fixtures/formats/calibrax.json"
    (read,), (converted,) = Run.load(path).points, BenchmarkResult.load(path).to_run().points
    assert (read.name, read.scenario, read.tags) == (
        converted.name,
        converted.scenario,
        converted.tags,
    )
    for name in ("peak_rss_bytes", "first_batch_time", "wall_time"):
        assert read.metrics[name] == converted.metrics[name]


@pytest.mark.heavy
def test_calibrax_reads_our_runs(root, tmp_path):
    store = pytest.importorskip("calibrax.storage.store").Store(tmp_path / "store")
    fixtures = root / "tests/fixtures"
    for path in [fixtures / "run-v1.json", *(fixtures / "formats").iterdir()]:
        for ours in load_runs(path):
            ours.save(tmp_path / "run.json")
            theirs = store.ingest(tmp_path / "run.json")
            assert (theirs.id, set(theirs.metric_defs)) == (ours.id, set(ours.metric_defs))
            assert values(theirs) == values(ours)


def values(run):
    return [
        (
            p.name,
            p.tags,
            {key: (m.value, m.lower, list(m.samples or ())) for key, m in p.metrics.items()},
        )
        for p in run.points
    ]


@pytest.mark.heavy
def test_we_read_what_calibrax_writes(tmp_path):
    core = pytest.importorskip("calibrax.core")
    from calibrax.profiling import TimingCollector
    from calibrax.storage.store import Store

    metrics = {"loss": core.Metric(value=0.1, lower=0.05, upper=0.2, samples=(0.05, 0.15))}
    theirs = core.Run(
        points=(core.Point(name="é", scenario="s", tags={"k": "v"}, metrics=metrics),),
        timestamp=datetime(2026, 1, 2, tzinfo=timezone.utc),
        commit="abc",
    )
    Store(tmp_path / "store").save(theirs)
    Store(tmp_path / "store").set_baseline(theirs.id)
    (ours,) = load_runs(tmp_path / "store")
    assert (ours.id, ours.timestamp, ours.commit) == (theirs.id, theirs.timestamp, "abc")
    assert values(ours) == values(theirs)

    timing = TimingCollector().measure_iteration(iter(range(5)), num_batches=5)
    core.BenchmarkResult(name="loop", timing=timing).save(tmp_path / "result.json")
    time = Run.load(tmp_path / "result.json").points[0].metrics["time"]
    assert tuple(time.samples) == tuple(timing.per_batch_times)
