"""Other tools' results. The Google Benchmark, hyperfine, pytest and Go fixtures are real output."""

import csv
import gzip
import json
import lzma
import os
import statistics
import struct
from pathlib import Path

import pytest

FORMATS = Path(__file__).resolve().parents[1] / "fixtures/formats"
needs_samples = pytest.mark.skipif(
    "TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES names no sample folder"
)


@pytest.fixture
def read(cli, tmp_path):
    def read(content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / "results").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return cli.json("show", "results")

    return read


def fixture(name):
    return (FORMATS / name).read_text()


def by_name(run):
    return {point["name"]: point for point in run["points"]}


def times(run):
    return {p["name"]: p["metrics"].get("time", {}).get("value") for p in run["points"]}


def google(*rows):
    return {"context": {}, "benchmarks": list(rows)}


@pytest.mark.parametrize("name", ["google.json", "google.csv"])
def test_google_repetitions_are_samples_and_aggregates_are_not(read, name):
    rows = json.loads(fixture("google.json"))["benchmarks"]
    run = read(fixture(name))
    points = by_name(run)
    assert list(points) == [
        "copy/8/repeats:3", "rolling_mean", 'only "a,b"/repeats:2', "scan/1", "scan/2", "broken"
    ]  # fmt: skip
    copy = points["copy/8/repeats:3"]["metrics"]
    assert copy["time"]["samples"] == pytest.approx(
        [r["real_time"] / 1e6 for r in rows[:3]], 1e-5, 0
    )
    assert set(copy) == {"time", "cpu_time", "bytes_per_second", "misses"}
    only = points['only "a,b"/repeats:2']["metrics"]["time"]
    assert "samples" not in only
    assert only["value"] == pytest.approx(rows[9]["real_time"] / 1e9, 1e-5, 0)
    assert only["stddev"] == pytest.approx(rows[11]["real_time"] / 1e9, 1e-5, 0)
    assert [points["broken"][key] for key in ("status", "reason", "metrics")] == [
        "failed", "no device", {}
    ]  # fmt: skip
    directions = [run["metric_defs"][key]["direction"] for key in copy]
    assert directions == ["lower", "lower", "higher", "info"]
    assert run["environment"]["cpu_count"] == 2
    assert "debugging" in run["warnings"][0]


def test_old_google_files_mark_aggregates_only_by_name(read):
    rows = [("a", 1), ("b_mean", 7), ("a", 3), ("a_mean", 2), ("a_stddev", 1), ("a_max", 3)]
    run = read(google(*({"name": n, "iterations": 9, "real_time": t} for n, t in rows)))
    assert times(run) == pytest.approx({"a": 2e-9, "b_mean": 7e-9}, 1e-12, 0)


@pytest.mark.parametrize("word", ["NaN", "-nan", "inf", "Infinity", "-Infinity", "-nan(ind)"])
def test_what_is_not_finite_stays_missing(read, word):
    text = json.dumps(google({"name": "a", "real_time": 111, "cpu_time": 2, "time_unit": "s"}))
    (point,) = read(text.replace("111", word))["points"]
    assert list(point["metrics"]) == ["cpu_time"]
    assert "time" in point["unavailable"]


def test_what_old_versions_left_unescaped(read):
    run = read(
        '{"context": {"executable": "C:\\users\\x.exe"}, "benchmarks": [{"name": "a", '
        '"error_occurred": true, "error_message": "one\ntwo", "real_time": 0}, '
        '{"name": "b", "skipped": true, "skip_message": "no GPU", "real_time": 0}]}'
    )
    assert run["metadata"]["executable"] == "C:\\users\\x.exe"
    found = [(p["status"], p["reason"], p["metrics"]) for p in run["points"]]
    assert found == [("failed", "one\ntwo", {}), ("skipped", "no GPU", {})]


def test_a_unit_belongs_to_its_row(read):
    units = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
    assert (
        times(read(google(*({"name": u, "real_time": 1, "time_unit": u} for u in units)))) == units
    )


def test_hyperfine(read):
    theirs = json.loads(fixture("hyperfine.json"))["results"]
    points = read(fixture("hyperfine.json"))["points"]
    assert [(p["name"], p["tags"]["n"], p.get("status")) for p in points] == [
        ("nap", "1", None), ("broken", "1", "failed"), ("nap", "2", None), ("broken", "2", "failed")
    ]  # fmt: skip
    assert points[0]["metrics"]["time"]["samples"] == theirs[0]["times"]
    assert "samples" not in points[0]["metrics"]["user_time"]
    assert points[0]["metrics"]["peak_rss_bytes"]["value"] == max(theirs[0]["memory_usage_byte"])
    assert "peak_rss_bytes" not in points[2]["metrics"]

    summary = read(fixture("hyperfine.csv"))["points"][2]
    assert all(summary[key] == points[2][key] for key in ("name", "scenario", "tags"))
    assert summary["metrics"]["time"] == {key: theirs[2][own] for key, own in
                                          [("value", "mean"), ("stddev", "stddev")]}  # fmt: skip


def test_hyperfine_with_one_run_no_time_a_signal_and_a_repeated_command(read):
    once = {"command": "true", "mean": 0.0, "stddev": None, "times": [0.0]}
    run = read({"results": [once, once, {**once, "command": "killed", "exit_codes": [None]}]})
    assert times(run) == {"true": 0, "true #2": 0, "killed": None}


def test_pytest_benchmark(read):
    theirs = json.loads(fixture("pytest.json"))
    run = read(theirs)
    assert [p["tags"] for p in run["points"]] == [{"path": "test_a.py"}, {"path": "test_b.py"}]
    stats = theirs["benchmarks"][0]["stats"]
    assert run["points"][0]["metrics"]["time"]["samples"] == stats["data"]
    assert (run["commit"], run["branch"], run["environment"]["machine"]) == (None, None, "bench-01")
    for shortened in (stats["data"][:2], [*stats["data"][:3], "..."]):
        stats["data"] = shortened
        time = read(theirs)["points"][0]["metrics"]["time"]
        assert time == {"value": stats["mean"], "stddev": stats["stddev"], "n": 4}


def test_nvbench(read, tmp_path):
    run = read(fixture("nvbench.json"))
    assert times(run) == {
        "copy [Device=0 N=2^4]": 0.5, "copy [Device=0 N=2^40]": None, "sort": 2,
        "old [Device=0]": 0.125,
    }  # fmt: skip
    copy, skipped = run["points"][:2]
    assert copy["metrics"] == {
        "time": {"value": 0.5, "stddev": 0.25, "n": 3},
        "host_time": {"value": 0.75, "n": 3},
        "batch_time": {"value": 0.25},
    }
    assert "file of samples" in copy["warnings"][0]
    assert (skipped["status"], skipped["reason"]) == ("skipped", "too large")

    (tmp_path / "nvbench.json-bin").mkdir()
    (tmp_path / "nvbench.json-bin/0.bin").write_bytes(struct.pack("<3f", 0.25, 0.5, 0.75))
    assert read(fixture("nvbench.json"))["points"][0]["metrics"]["time"]["samples"] == [
        0.25,
        0.5,
        0.75,
    ]


def test_llama_bench(read):
    run = read("ggml_cuda_init: found 1 CUDA devices\n" + fixture("llama.jsonl") + "[info] done\n")
    assert "warnings" not in run
    plain, flash, deep = run["points"]
    assert [p["name"] for p in run["points"]] == ["pp512", "pp512", "pp16+tg8 @ d64"]
    assert flash["tags"] == plain["tags"] | {"flash_attn": "1"}
    assert plain["metrics"]["time"]["samples"] == [4, 8]
    assert plain["metrics"]["tokens_per_second"]["value"] == 96
    assert "stddev" not in deep["metrics"]["time"]
    assert (run["commit"], run["timestamp"]) == ("abc1234", "2026-01-02T03:04:05+00:00")


def test_llama_identity_outlasts_versions_and_tells_sweeps_apart(read):
    new = json.loads(fixture("llama.jsonl").splitlines()[0])
    old = {key: new[key] for key in ("n_threads", "n_prompt", "n_gen", "avg_ns", "avg_ts")}
    old |= {"cuda": True, "model_type": "llama 1B mostly Q4_0", "model_filename": "other.gguf"}
    assert read([old])["points"][0]["tags"] == read(new | {"novel": 4})["points"][0]["tags"]
    assert len(read([new | {"novel": 4}, new | {"novel": 8}])["points"]) == 2


def test_go(read):
    run = read(fixture("go.txt"))
    points = by_name(run)
    names = [f"Benchmark{name}{cpu}" for name in ("Encode", "Chatty") for cpu in ("", "-2", "-4")]
    assert list(points) == [*names, "BenchmarkBroken"]
    assert [points[name]["metrics"]["time"]["n"] for name in names] == [2] * 6
    lines = [line.split() for line in fixture("go.txt").splitlines() if "Encode-2" in line]
    metrics = points["BenchmarkEncode-2"]["metrics"]
    assert metrics["time"]["samples"] == pytest.approx(
        [float(line[2]) / 1e9 for line in lines], 1e-12, 0
    )
    assert metrics["bytes_per_second"]["value"] == pytest.approx(
        statistics.mean(float(line[4]) * 1e6 for line in lines)
    )
    assert run["metric_defs"]["hits/op"]["direction"] == "info"
    assert points["BenchmarkBroken"]["reason"] == "a_test.go:6: no device"
    assert read(fixture("go-events.jsonl"))["points"][0]["tags"] == {"pkg": "example.com/codec"}


def test_go_keys_that_change_tell_benchmarks_apart(read):
    run = read(
        "commit: abc\npkg: a\nmode: x\nBenchmark 1 2 ns/op\npkg: b\nBenchmark 1 3 ns/op\n"
        "mode: y\nBenchmark\t1\t4 hits\nUnit hits better=higher\n"
    )
    assert [list(p["tags"].values()) for p in run["points"]] == [["a", "x"], ["b", "x"], ["b", "y"]]
    assert "time" not in run["points"][2]["metrics"]
    assert (run["commit"], run["metric_defs"]["hits"]["direction"]) == ("abc", "higher")


def test_a_calibrax_benchmark_result(read):
    run = read(fixture("calibrax.json"))
    (point,) = run["points"]
    assert (point["name"], point["scenario"], point["tags"]) == (
        "decode",
        "loader",
        {"codec": "jpeg"},
    )
    assert point["metrics"]["time"]["value"] == 1
    assert point["metrics"]["peak_rss_bytes"]["value"] == 2 << 20
    assert "only 20% of the wall clock" in point["warnings"][0]
    assert run["timestamp"] == "2026-01-01T00:00:00.500000+00:00"
    assert run["environment"] == {"machine": "bench-01"}


@pytest.mark.parametrize("name", sorted(path.name for path in FORMATS.iterdir()))
def test_every_way_of_saving_gives_the_same_run(read, name):
    text = fixture(name).replace("2026-01-14,bbb", "2026-01-14,ccc").replace(",aaa", ",ccc")
    windows = text.replace("\n", "\r\n")
    expected = read(text) | {"timestamp": None}
    for content in (
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        text.encode("utf-16-be"),
        text.replace("\n", "\r").encode("cp1252"),
        f"```\n{text}\n\n```\n",
        text.rstrip("\n"),
        gzip.compress(windows.encode("utf-16")),
        gzip.compress(text[:50].encode()) + gzip.compress(text[50:].encode()),
    ):
        assert read(content) | {"timestamp": None} == expected


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("name,time_s\n€😀,1\n".encode("utf-16"), "€😀"),
        ("name,time_s\na\ud800b,1\n".encode("utf-16-be", "surrogatepass") + b"\0", "a\ufffdb"),
        (b"name,time_s\n\x80\x81\xe9" + "é😀,1\n".encode(), "€\ufffdéé😀"),
        (f"name,time_s\n{'é' * 5000},1\n".encode("utf-16"), "é" * 5000),
    ],
    ids=["surrogate pair", "broken UTF-16", "Windows-1252 within UTF-8", "long"],
)
def test_names_are_decoded(cli, content, name):
    (cli.folder / "table").write_bytes(content)
    assert cli.json("show", "table")["points"][0]["name"] == name


def test_without_a_date_the_files_is_used(cli, tmp_path):
    (tmp_path / "a").write_text(fixture("hyperfine.json"))
    os.utime(tmp_path / "a", (0, 86400))
    assert cli.json("show", "a")["timestamp"] == "1970-01-02T00:00:00.000000+00:00"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"a": 1}', "not a format that tare reads"),
        ("Dear reader,\nhello.\n", "not a format that tare reads"),
        ('{"context": {}, "benchmarks": [', "is it truncated?"),
        ('{"results": [{"command": "a"},\n{"command": "b"c"}]}', "line 2, column 16"),
        (
            '{"context": {}, "benchmarks": [{"name": "a", "real_time": 1}, {}]}',
            "benchmarks[1].name: expected text",
        ),
        ('{"id": "a", "timestamp": "2026-01-01T00:00:00", "points": []}\n' * 2, "holds 2 Runs"),
        ('{"id": "a", "timestamp": "2026-01-01T00:00:00", "loss": 1}', "not a format"),
        ('{"results": {"a": 1}}', "not a format"),
        ('{"context": {}, "benchmarks": [{"name": "a", "mean": 1}]}', "not a format"),
        ('{"benchmarks": [{"name": "a", "stats": {"hits": 1}}]}', "not a format"),
        ('{"results": []}', "holds no results"),
        ('{"results": [{"command": "a", "status": 0}]}', "holds no results"),
        ('{"name": "a", "metrics": {}}', "holds no results"),
        ("name,time_s\na,NaN\n", "holds no results"),
        ('n_prompt,n_gen,avg_ns,avg_ts\n"512","0', "truncated"),
        ('kernel,shape,speed\n"a","b', "truncated"),
        ("int f(a, b);\nint g(a, b, c, 1);\n", "not a format"),
        ('<?xml version="1.0"?>\n<testsuites a="1,2"/>', "it is XML"),
        ("goos: linux\nPASS\n", "no benchmark results"),
        pytest.param(f"pkg: {'p' * 10**5}\n" + "Benchmark 1 1 B/op\n" * 999, "limit", id="names"),
    ],
)
def test_what_cannot_be_read_is_explained(cli, tmp_path, content, complaint):
    (tmp_path / "bad").write_bytes(content.encode(errors="surrogateescape"))
    assert complaint in cli("show", "bad", status=2).stderr


def test_what_cannot_be_unpacked_is_explained(cli, tmp_path):
    packed = gzip.compress(b"name,time_s\na,1\n")
    for content, complaint in [
        (packed[:-9], "gzipped, and truncated"),
        (packed[:-8] + bytes(8), "gzipped, and damaged"),
        (gzip.compress(b""), "it is empty"),
        (gzip.compress(bytes(1 << 20)) * 513, "limit of 512 MiB"),
        (lzma.compress(b"a"), "compressed with xz"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        assert complaint in cli("show", "bad", status=2).stderr


@needs_samples
def test_every_expected_time_of_the_samples(cli):
    samples = Path(os.environ["TARE_SAMPLES"])
    with (samples / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    runs = {file: cli.json("show", samples / file) for file in {row["file"] for row in rows}}
    for row in rows:
        points = [p for p in runs[row["file"]]["points"] if p["name"] == row["benchmark"]]
        found = [point["metrics"]["time"]["value"] for point in points]
        assert pytest.approx(float(row["seconds"]), 1e-9, 0) in found, row

    assert len(runs["go-bench/fiber-two-packages.txt"]["points"]) == 4
    assert {p["metrics"]["time"]["n"] for p in runs["go-bench/encode-old.txt"]["points"]} == {10}
    failed = cli.json("show", samples / "google-benchmark-json/cudnn-truncated-all-failed.json")
    assert {(p["status"], len(p["metrics"])) for p in failed["points"]} == {("failed", 0)}


def test_rust_s_own_harness(read):
    run = read(
        "\nrunning 4 tests\ntest plain ... ignored\ntest broken    ... FAILED\n"
        "test a::copy   ... bench:   1,250,000.50 ns/iter (+/- 3,100.25) = 800 MB/s\n"
        "test add 2     ... bench:          13 ns/iter (+/- 1)\n\ntest result: FAILED. 0 passed\n"
    )
    assert times(run) == pytest.approx({"broken": None, "a::copy": 1.2500005e-3, "add 2": 13e-9})
    assert by_name(run)["broken"]["status"] == "failed"
    assert by_name(run)["a::copy"]["metrics"]["bytes_per_second"]["value"] == 8e8


def test_criterion(read):
    gap = " " * 24
    run = read(
        "sum 20                  time:   [990.5 ns 1.0020 µs 1.0100 µs]\n"
        f"{gap}change: [-1.5% +0.2% +1.9%] (p = 0.81 > 0.05)\n"
        "Found 3 outliers among 100 measurements (3.00%)\n\n"
        f"a group/with a long name/1024\n{gap}time:   [300.1 ps 301.0 ps 302.2 ps]\n"
        f"{gap}thrpt:  [3.1 GiB/s 3.2 GiB/s 3.3 GiB/s]\n"
        f"                 change:\n{gap}time:   [−2.1% −1.0% +0.1%] (p = 0.08 > 0.05)\n"  # noqa: RUF001
    )
    expected = {"sum 20": 1.002e-6, "a group/with a long name/1024": 301e-12}
    assert times(run) == pytest.approx(expected, rel=1e-12, abs=0)
    assert by_name(run)["sum 20"]["metrics"]["time"]["lower"] == pytest.approx(990.5e-9)


def test_a_cut_line_of_criterion_is_named(cli):
    cut = "a   time:   [1 ns 2 ns 3 ns]\nb   time:   [1 ns 2"
    assert "line 2: the result of 'b'" in cli("show", "-", input=cut, status=2).stderr


@pytest.mark.parametrize(
    "rows",
    [
        [{"family_index": 0}, {"family_index": 1}],
        [{"family_index": 3, "per_family_instance_index": i} for i in (0, 1)],
        [{"run_type": "iteration", "repetition_index": 0}] * 2,
        [{"iterations": 10}, {"iterations": 70}],
        [{"run_type": "aggregate", "aggregate_name": "mean", "name": "a_mean"}] * 2,
    ],
)
def test_google_benchmarks_of_one_name_are_not_pooled(read, rows):
    rows = [
        {"name": "a", "real_time": t, "time_unit": "s", **r}
        for t, r in zip((5, 7), rows, strict=True)
    ]
    assert times(read(google(*rows))) == {"a": 5, "a #2": 7}


def test_google_tables_that_were_joined_repeat_their_benchmarks(read):
    table = "name,iterations,real_time,cpu_time,time_unit\na,9,1,1,s\na,5,{},1,s\n"
    assert times(read(table.format(10) + table.format(20))) == {"a": 1, "a #2": 15}
    (pooled,) = read(table.format(3).replace(",5,", ",9,"))["points"]
    assert "taken for repetitions" in pooled["warnings"][0]


def test_an_aggregate_without_a_name_keeps_the_benchmark_s(read):
    row = {"iterations": 9, "real_time": 2, "time_unit": "s"}
    run = read(google(row | {"name": "BM_Sum", "run_type": "aggregate"}, row | {"name": "BM_Max"}))
    assert times(run) == {"BM_Sum": 2, "BM_Max": 2}


def test_llama_s_later_settings(cli, read):
    old = json.loads(fixture("llama.jsonl").splitlines()[0])
    usual = {"flash_attn": -1, "repack": True, "load_mode": "auto", "use_direct_io": False}

    def tags(**settings):
        return read(old | usual | settings)["points"][0]["tags"]

    assert tags() == read(old)["points"][0]["tags"]
    for key, value in {
        "repack": 0,
        "flash_attn": 0,
        "fit_target": 1024,
        "load_mode": "dio",
    }.items():
        assert tags(**{key: value}) == tags() | {key: str(value)}
    for value in "ab":
        (cli.folder / value).write_text(json.dumps(old | {"novel": value}))
    assert "novel" in cli("check", "a", "b", status=3).stdout


def test_llama_s_csv_reads_as_its_json_does(read):
    tests = [json.loads(line) for line in fixture("llama.jsonl").splitlines()]
    tests = [
        {k: int(v) if isinstance(v, bool) else v for k, v in t.items() if "samples" not in k}
        for t in tests
    ]
    table = "".join(
        f"{','.join(t)}\n{json.dumps(list(map(str, t.values())))[1:-1]}\n" for t in tests
    )
    assert read(table)["points"] == read(tests)["points"]
