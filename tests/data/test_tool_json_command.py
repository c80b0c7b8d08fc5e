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
        or pytest.approx({name: m["value"] for name, m in point["metrics"].items()}, 1e-12, 0)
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


def test_vllm(cli, read):
    saved = {"date": "20260301-101500", "backend": "vllm", "model_id": "toy", "num_prompts": 10}
    saved |= {"request_rate": "inf", "burstiness": 1.0, "max_concurrency": None, "completed": 10}
    saved |= {"request_throughput": 8.0, "request_goodput": None, "output_throughput": 64.0}
    saved |= {"mean_ttft_ms": 90.0, "std_ttft_ms": 20.0, "p99.9_ttft_ms": 160.0, "ttfts": [0.09]}
    wanted = {"output_throughput": 64, "request_throughput": 8, "completed": 10}
    wanted |= {"ttft": 0.09, "p99.9_ttft": 0.16}
    sweep = saved, saved | {"request_rate": 4.0, "completed": 9}, saved | {"completed": 0}
    run = read("\n".join(map(json.dumps, sweep)))
    first, second, third = run["points"]
    assert values(read(saved)) == {"toy": wanted}
    assert list(directions(run).values()) == ["higher", "higher", "info", "lower", "lower"]
    assert first["tags"] == {"backend": "vllm", "num_prompts": "10", "request_rate": "inf"}
    assert (second["tags"]["request_rate"], third["status"]) == ("4", "failed")
    assert "1 of its requests failed" in second["warnings"][0]
    assert run["timestamp"] == "2026-03-01T10:15:00"

    printed = (
        "Starting...\n==== Serving Benchmark Result ====\nSuccessful requests:   10  \n"
        "Request throughput (req/s):  8.00\nOutput token throughput (tok/s):  64.00\n"
        "---Time to First Token---\nMean TTFT (ms):  90.00\nP99.9 TTFT (ms):  160.00\n"
    )
    assert values(read(printed + "=" * 30)) == {"serving": wanted}
    assert "truncated" in cli("show", "-", input=printed, status=2).stderr


def test_bencher(read):
    latency = {"value": 80.0, "lower_value": 70.0, "upper_value": 90.0}
    sets = [{"parameters": {"n": n}, "measures": {"latency": {"p99": n}}} for n in (1, 2)]
    first = {"latency": latency, "file-size": {"value": 7}, "hits": latency | {"upper_value": 70}}
    run = read({"a": first, "b": sets})
    assert values(run)["a"] == {"time": 80e-9, "file_size": 7, "hits": 80}
    assert run["points"][0]["metrics"]["time"]["upper"] == pytest.approx(90e-9)
    assert run["points"][0]["metrics"]["hits"] == {"value": 80}
    assert [p["tags"] for p in run["points"][1:]] == [{"n": "1"}, {"n": "2"}]
    assert directions(run) == {
        "time": "lower",
        "file_size": "lower",
        "hits": "info",
        "p99_time": "lower",
    }


RESULTS = [
    {"name": "sum", "unit": "ns/iter", "value": 100, "range": "+/- 1,250"},
    {"name": "sum", "unit": "Megabytes", "value": 2},
    {"name": "sum", "unit": "ms", "value": 5},
    {"name": "serve", "unit": "req/sec", "value": 7, "extra": "a, b"},
]


def test_the_custom_json_of_github_action_benchmark(read):
    run = read(RESULTS)
    assert values(run) == {
        "sum": {"time": 1e-7, "bytes": 2e6},
        "sum #2": {"time": 5e-3},
        "serve": {"req/sec": 7},
    }
    assert directions(run) == {"time": "lower", "bytes": "info", "req/sec": "higher"}


def test_a_longer_data_js_adds_only_its_new_runs(cli):
    entries = [
        {"commit": {"id": f"c{i}"}, "date": 1767225600000 + i, "tool": tool, "benches": RESULTS[:2]}
        for i, tool in enumerate(["customSmallerIsBetter"] * 3)
    ]
    for count in 2, 3:
        data = {"lastUpdate": count, "entries": {"Rust": entries[:count], "Empty": []}}
        (cli.folder / "data.js").write_text(
            f"window.BENCHMARK_DATA = {json.dumps(data, indent=2)};"
        )
        cli("import", "data.js")
    runs = [json.loads(line) for line in cli("export").stdout.splitlines()]
    assert sorted(run["commit"] for run in runs) == ["c0", "c1", "c2"]
    assert (runs[0]["points"][0]["scenario"], directions(runs[0])["bytes"]) == ("Rust", "lower")


@pytest.mark.parametrize(("folder", "runs"), [("results", 2), ("results/one", 1)])
def test_the_results_folder_of_asv(cli, folder, runs):
    for machine in "one", "two":
        place = cli.folder / "results" / machine
        place.mkdir(parents=True)
        result = {"commit_hash": "ab12", "params": {"machine": machine}, "results": {"time_x": 1}}
        (place / "ab12.json").write_text(json.dumps(result))
        (place / "machine.json").write_text(json.dumps({"machine": machine}))
    (cli.folder / "results/benchmarks.json").write_text('{"version": 2}')
    assert not cli("import", folder).stderr
    assert len(cli("export").stdout.splitlines()) == runs
