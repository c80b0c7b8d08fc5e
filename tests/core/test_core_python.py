import dataclasses
import json
import math
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import tare
from tare.core import (
    BenchmarkResult,
    Metric,
    MetricDef,
    MetricDirection,
    Point,
    Run,
    is_higher_better,
)
from tare.profiling import ResourceSummary, TimingSample

THROUGHPUT = MetricDef(name="throughput", unit="items/s", direction=MetricDirection.HIGHER)
POINT = Point(name="p", scenario="s", metrics={"throughput": Metric(value=np.float32(1500))})


def test_every_field_of_the_format_survives_python(root, tmp_path):
    fixture = root / "tests/fixtures/run-v1.json"
    run = pickle.loads(pickle.dumps(Run.load(fixture)))
    run.save(tmp_path / "new/run.json")
    assert (tmp_path / "new/run.json").read_text() == fixture.read_text()
    assert run.metric_defs["time"].direction is MetricDirection.LOWER
    assert math.isnan(run.points[0].series["rss_bytes"].values[1])


def test_a_run_needs_only_points_and_has_calibraxs_keys():
    run = Run(points=(POINT,))
    assert (
        " ".join(run.to_dict())
        == "id timestamp commit branch environment metadata metric_defs points"
    )
    assert json.dumps(run.to_dict()["points"]) == (
        '[{"name": "p", "scenario": "s", "tags": {}, "metrics": {"throughput": {"value": 1500.0}}}]'
    )
    assert Run.from_dict(run.to_dict()) == run
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.id = "other"


def test_a_run_made_here_records_the_machine_and_prints():
    run = Run.here([POINT], [THROUGHPUT])
    assert run.environment["cores_allowed"] == len(os.sched_getaffinity(0))
    assert "1.500 k items/s" in str(run)
    assert is_higher_better(run.metric_defs["throughput"])


def test_what_is_not_finite_is_saved_as_unavailable(tmp_path):
    point = Point(name="p", scenario="s", metrics={"loss": Metric(value=math.nan)})
    Run(points=(point,), metadata={"weights": np.array([1, np.inf])}).save(tmp_path / "run.json")
    run = Run.load(tmp_path / "run.json")
    assert (run.points[0].metrics, list(run.points[0].unavailable)) == ({}, ["loss"])
    assert run.metadata == {"weights": [1.0, None]}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"timestamp": "soon"}, r"Run\.timestamp"),
        ({"format_version": 2}, "upgrade tare"),
        ({"points": [{"name": "p"}]}, r"Run\.points\[0\] has no 'scenario'"),
        ({"points": {}}, "expected an array"),
        ({"metric_defs": {"t": THROUGHPUT.to_dict() | {"direction": "up"}}}, r"t\.direction: 'up'"),
    ],
)
def test_a_bad_dict_is_refused_with_its_place(change, complaint):
    with pytest.raises(ValueError, match=complaint):
        Run.from_dict({"id": "a", "timestamp": "2026-03-01T09:00:00Z"} | change)


def test_bad_files_are_named(tmp_path):
    for record in (Run, BenchmarkResult):
        with pytest.raises(FileNotFoundError):
            record.load(tmp_path / "absent.json")
        for content in ("{", "[]", "[" * 10**6):
            (tmp_path / "bad.json").write_text(content)
            with pytest.raises(ValueError, match=r"bad\.json: "):
                record.load(tmp_path / "bad.json")


def test_a_benchmark_result_is_saved_and_becomes_a_run(tmp_path):
    result = BenchmarkResult(
        name="decode",
        domain="loader",
        tags={"codec": "jpeg"},
        timing=TimingSample(
            wall_clock_sec=1.0,
            per_batch_times=(0.1,) * 4,
            first_batch_time=0.5,
            num_batches=5,
            num_elements=320,
            warmup_batches_excluded=1,
        ),
        resources=ResourceSummary(
            peak_rss_mb=2.0, mean_rss_mb=1.0, memory_growth_mb=0.0, num_samples=3, duration_sec=1.0
        ),
        metrics={"accuracy": Metric(value=0.9)},
        config={"batch_size": 64},
    )
    result.save(tmp_path / "a/result.json")
    assert BenchmarkResult.load(tmp_path / "a/result.json") == result
    assert BenchmarkResult.from_dict({"name": "x"}).timestamp == 0

    run = result.to_run()
    values = {name: metric.value for name, metric in run.points[0].metrics.items()}
    assert (values["time"], values["items_per_second"]) == pytest.approx((0.1, 640))
    assert (values["peak_rss_bytes"], values["accuracy"]) == (2 << 20, 0.9)
    assert "peak_gpu_memory_bytes" not in values
    assert (run.points[0].scenario, run.environment) == ("loader", {})


@pytest.mark.skipif("TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES names no sample folder")
@pytest.mark.parametrize(
    ("record", "name"), [(Run, "current_run.json"), (BenchmarkResult, "benchmark_result.json")]
)
def test_calibrax_files_are_rewritten_byte_for_byte(record, name):
    text = Path(os.environ["TARE_SAMPLES"], "calibrax", name).read_text()
    assert json.dumps(record.from_dict(json.loads(text)).to_dict(), indent=2) == text


def test_results_show_as_charts_in_a_notebook():
    timing = tare.time_calls(dict, name="<b>")
    assert timing._repr_html_().startswith('<div class="tare">')
    assert "<b>" not in timing._repr_html_()
    assert "Verdicts" in tare.export.to_html(
        timing.run, baseline=tare.time_calls(dict, name="<b>").run
    )
    with tare.Timer("cpu") as running:
        assert running._repr_html_() is None


def test_ranks_save_apart_and_merge(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        assert tare.time_calls(dict).to_run().save(tmp_path / "a.json").name == f"a.rank{rank}.json"
    (point,) = tare.core.merge_ranks(tare.core.load_runs(tmp_path)).points
    assert (point.tags, len(point.metrics["time"].samples)) == ({"ranks": "2"}, 10)
