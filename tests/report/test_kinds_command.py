"""A Run's kind chooses its view. Nothing that a user writes in a Run hides its Points."""

import json
import sqlite3
from contextlib import closing

import pytest

KEYS = ["suite", "baseline_suite", "threshold", "current_id", "baseline_id", "merged_ranks"]
KEYS += ["note/time", "cpu/precision"]
KINDS = ["suite", "suite_comparison", "check", "job", "machine", "quantization", "modules", "later"]


def show(cli, run):
    return cli("show", "-", input=json.dumps(run)).stdout


@pytest.fixture
def fixture(root):
    return json.loads((root / "tests/fixtures/run-v1.json").read_text())


@pytest.mark.parametrize("keys", [KEYS[:2], KEYS, *([key] for key in KEYS)], ids="+".join)
def test_metadata_does_not_choose_the_view(cli, fixture, keys):
    results = show(cli, fixture).partition("\n\n")[2]
    fixture["metadata"] |= dict.fromkeys(keys, "1")
    assert show(cli, fixture).partition("\n\n")[2] == results
    assert "decode (loader)" in results


def test_a_stated_kind_wins_over_the_shape(cli):
    point = {"name": "f", "scenario": "function", "metrics": {"own": {"value": 7}}}
    run = {"id": "a", "timestamp": "2026-01-01T00:00:00Z", "points": [point]}
    assert "own  7" in show(cli, run | {"kind": "results", "metadata": {"suite": "nightly"}})


@pytest.mark.parametrize("kind", KINDS)
def test_no_kind_hides_a_point(cli, fixture, kind):
    run = fixture | {"kind": kind}
    assert "10.25 ms" in show(cli, run)
    assert "10.25 ms" in cli("report", "-", "-o", "-", input=json.dumps(run)).stdout


@pytest.mark.parametrize("kind", ["later", 3])
def test_an_unknown_kind_reads_as_results(cli, fixture, kind):
    assert show(cli, fixture | {"kind": kind}) == show(cli, fixture)


@pytest.fixture
def commands(cli, run_file):
    suite = cli.path.parent / "tests/suites/scripted_suite"
    seconds = {"time": {"name": "time", "unit": "s", "direction": "lower"}}
    rank = run_file("rank", job={"id": "j", "rank": 0, "size": 1})
    return {
        "results": ["run", "-r", 2, "true"],
        "suite": ["run", "--suite", suite, "-f", "steady", "-f", "sweep"],
        "suite_comparison": ["compare", "--suite", suite, suite, "-f", "steady"],
        "check": ["check", *(run_file(name, metric_defs=seconds) for name in "ab")],
        "job": ["merge", rank],
        "machine": ["machine", "--max-time", 0.1],
        "quantization": ["quant", "--shape", "64x64", "--cache", "hot", "-t", "50ms"],
    }


@pytest.mark.parametrize("kind", ["results", *KINDS[:6]])
def test_a_run_states_its_kind_and_a_file_without_one_reads_the_same(cli, commands, kind):
    run = cli.json(*commands[kind])
    stated = show(cli, run)
    assert run.pop("kind") == kind
    assert show(cli, run) == stated
    assert (show(cli, run | {"kind": "results"}) == stated) == (kind == "results")


def test_a_file_that_was_stored_without_a_kind_is_not_stored_twice(cli, root):
    path = root / "tests/fixtures/formats/google.json"
    cli("import", path)
    with closing(sqlite3.connect(cli.folder / ".tare/tare.db")) as database, database:
        database.execute("UPDATE documents SET document = json_remove(document, '$.kind')")
    assert "kind" not in cli.json("show", "latest")
    assert "already stored" in cli("import", path).stdout
