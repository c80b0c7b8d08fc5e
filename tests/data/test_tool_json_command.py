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


def test_asv(read):
    head = {"commit_hash": "ab12", "date": 1767225600000, "params": {"machine": "bench-01"}}
    grid, parameters = [1.0, 2.0, None, float("nan")], [["'a'", "'b'"], ["1", "2"]]
    first = {"s.time_x": {"result": grid, "params": parameters}, "s.mem_y": 64, "s.track_z": None}
    second = {
        "s.time_x": [grid, parameters, "f00", [0.5, 1.5, None, None], [1.5, 2.5, None, None]],
        "s.mem_y": [[64], []],
        "s.track_z": [None, []],
    }
    columns = ["result", "params", "version", "stats_ci_99_a", "stats_ci_99_b"]
    for more in {"results": first}, {"results": second, "result_columns": columns, "env_name": "e"}:
        run = read(head | more)
        assert values(run) == {
            "s.time_x('a', 1)": {"time": 1},
            "s.time_x('a', 2)": {"time": 2},
            "s.time_x('b', 1)": "failed",
            "s.time_x('b', 2)": "skipped",
            "s.mem_y": {"object_bytes": 64},
            "s.track_z": "failed",
        }
    point = run["points"][1]
    assert point["metrics"]["time"] == {"value": 2, "lower": 1.5, "upper": 2.5}
    assert (point["tags"], point["conditions"]) == (
        {"environment": "e"},
        {"benchmark_version": "f00"},
    )
    assert (run["commit"], run["timestamp"][:10]) == ("ab12", "2026-01-01")
