"""The JSON of pyperf, asv, vLLM, Bencher and github-action-benchmark."""

import json

import pytest


@pytest.fixture
def read(cli):
    def show(content):
        return cli.json(
            "show", "-", input=content if isinstance(content, str) else json.dumps(content)
        )

    return show


def values(run):
    return {
        point["name"]: point.get("status")
        or pytest.approx({name: m["value"] for name, m in point["metrics"].items()}, abs=0)
        for point in run["points"]
    }


def directions(run):
    return {name: each["direction"] for name, each in run["metric_defs"].items()}


def test_pyperf(read):
    calibration = {"metadata": {"date": "2026-01-02 03:04:05.5"}, "warmups": [[1, 9.0]]}
    runs = [calibration, {"warmups": [[8, 9.0]], "values": [1.0, 2.0]}, {"values": [6.0]}]
    shared = {"name": "only", "hostname": "bench-01", "unit": "second"}
    run = read({"benchmarks": [{"runs": runs}], "metadata": shared, "version": "1.0"})
    assert run["points"][0]["metrics"]["time"]["samples"] == [1, 2, 6]
    assert (run["timestamp"], run["environment"]) == (
        "2026-01-02T03:04:05.5",
        {"machine": "bench-01"},
    )
    several = [
        {"metadata": {"name": "a"}, "runs": runs},
        {"metadata": {"name": "b", "unit": "byte"}, "runs": runs},
        {"metadata": {"name": "c"}, "runs": [calibration]},
    ]
    found = values(read({"benchmarks": several, "version": "1.0"}))
    assert found == {"a": {"time": 3}, "b": {"peak_bytes": 3}, "c": "skipped"}
