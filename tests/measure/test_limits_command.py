"""`tare compare --config`: the limits of `tare check`, in paired comparisons."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def compare(cli):
    def run(rules, *arguments, status=0):
        (cli.folder / "rules.json").write_text(json.dumps(rules))
        found = cli.json("compare", "--config", "rules.json", *arguments, status=status)
        return {(each["name"], each["metric"]): each for each in found["comparisons"]}

    return run


def results(old, new):
    table = "printf 'name,time (ms),score\\n{}\\n'"
    return "--results", table.format(old), table.format(new)


@pytest.mark.parametrize(
    ("rules", "options", "verdict"),
    [
        ({}, [], "worse"),
        ({"threshold": "20%"}, [], "same"),
        ({"threshold": "20%"}, ["--threshold", "5%"], "worse"),
        ({"limits": [{"name": "a*", "threshold": "20%"}]}, ["--threshold", "5%"], "same"),
        ({"limits": [{"name": "b", "threshold": "20%"}]}, [], "worse"),
        ({"limits": [{"name": "a", "tolerance": "2ms"}]}, [], "same"),
        ({"limits": [{"name": "a", "tolerance": "0.5ms"}]}, [], "worse"),
        ({"threshold": "20%", "limits": [{"name": "a", "max": "10.5ms"}]}, [], "worse"),
        ({"limits": [{"name": "a", "ignore": True}]}, [], None),
        ({"limits": [{"name": "a", "metric": "time", "ignore": True}]}, [], None),
    ],
)
def test_a_loss_of_a_tenth(compare, rules, options, verdict):
    sides = results("a,10,1\\nb,5,1", "a,11,1\\nb,5,1")
    found = compare(rules, *sides, *options, status=int(verdict == "worse"))
    assert found.get(("a", "time"), {}).get("verdict") == verdict
    assert found["b", "time"]["verdict"] == "same"


def test_aliases_and_directions(compare):
    rules = {"aliases": {"a": "b"}, "metric_defs": {"score": {"unit": "", "direction": "higher"}}}
    found = compare(rules, *results("a,10,100", "b,10,90"), status=1)
    assert {key: each["verdict"] for key, each in found.items()} == {
        ("b", "time"): "same",
        ("b", "score"): "worse",
    }


def test_bounds_hold_without_a_baseline_or_a_direction(cli, compare):
    found = compare(
        {"limits": [{"metric": "score", "min": 5}]}, *results("a,1,1", "a,1,1"), status=1
    )
    assert found["a", "score"]["reason"] == "below its limit of 5"
    suite = Path(cli.path).parent / "tests/suites/scripted_suite"
    sides = "--suite", suite, f"EXTRA=x {suite}", "-f", "x", "-f", "hooked"
    compare({"limits": [{"name": "x", "max": "0.5ms"}]}, *sides, status=1)
    compare({"limits": [{"name": "x", "max": "2ms"}]}, *sides)


def test_an_ignored_benchmark_may_vanish(compare):
    compare({"limits": [{"name": "b", "ignore": True}]}, *results("a,1,1\\nb,1,1", "a,1,1"))


@pytest.mark.parametrize("limit", [{"name": "typo"}, {"metric": "typo"}])
def test_a_limit_that_matches_nothing_is_an_error(cli, root, limit):
    (cli.folder / "rules.json").write_text(json.dumps({"limits": [limit | {"threshold": "5%"}]}))
    worker = f"python3 {root}/tests/suites/protocol_v1.py 0.001"
    for sides in (["--suite", worker, worker], ["true", "true"]):
        refused = cli("compare", "--config", "rules.json", "-r", 1, *sides, status=2)
        assert "matches nothing" in refused.stderr


def test_commands_take_them_too(compare):
    sides = "-r", 10, "-n", "old", "-n", "new", "true", "sleep 0.05"
    assert compare({"threshold": "5%"}, *sides, status=1)["new", "time"]["threshold"] == 0.05
    tolerant = {"threshold": "5%", "limits": [{"name": "new", "tolerance": "10s"}]}
    assert compare(tolerant, *sides)["new", "time"]["gate"] == "passed"
    found = compare({"limits": [{"metric": "peak_rss_bytes", "max": "1KiB"}]}, *sides, status=1)
    assert found["new", "peak_rss_bytes"]["reason"] == "above its limit of 1.000 KiB"
    assert "gate" not in found["new", "time"]
