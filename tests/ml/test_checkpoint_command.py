import json
import os
from pathlib import Path

import pytest


@pytest.fixture
def chain(root):
    return root / "tests/fixtures/chain.json"


def replay(chain, steps):
    """The time and the peak of the steps. A KeyError means that one lacked what it needs."""
    layers = [{"output_bytes": chain["input_bytes"]}, *chain["layers"]]
    held, seconds, peak = {("x", 0): chain["input_bytes"]}, 0, 0
    for step in steps:
        op, i = step["op"], step["layer"]
        layer, freed = layers[i], [("x", i)] * (op == "free")
        if op != "free":
            assert ("x", i - 1) in held
            seconds += layer["backward_seconds" if op == "backward" else "forward_seconds"]
        if op in ("forward", "record"):
            held["x", i] = layer["output_bytes"]
        if op == "record":
            held["tape", i] = layer["saved_bytes"]
        if op == "backward":
            held["g", i - 1] = layers[i - 1]["output_bytes"]
            if i == len(layers) - 1:
                held["g", i] = layer["output_bytes"]
            freed = [("x", i), ("tape", i), ("g", i)]
        peak = max(peak, sum(held.values()))
        for each in freed:
            del held[each]
    assert ("g", 0) in held
    return seconds, peak


def test_the_steps_have_the_time_and_peak_that_are_claimed(cli, chain):
    plan = cli.json("checkpoint", chain, "--budget", "4GiB")
    seconds, peak = replay(json.loads(chain.read_text()), plan["steps"])
    assert plan["feasible"]
    assert plan["seconds"] == pytest.approx(seconds)
    assert plan["peak_bytes"] == peak <= 4 * 2**30 < plan["store_all_bytes"]


def test_when_nothing_fits_it_names_the_budget_that_does(cli, chain):
    least = cli.json("checkpoint", chain, "--budget", "1GB", status=1)["min_budget_bytes"]
    assert str(least) in cli("checkpoint", chain, "--budget", least - 1, status=1).stdout
    assert cli.json("checkpoint", chain, "--budget", least)["peak_bytes"] == least


def test_without_a_budget_time_falls_as_memory_rises(cli, chain):
    found = cli.json("checkpoint", chain)
    seconds = [row["seconds"] for row in found["curve"]]
    assert seconds == sorted(seconds, reverse=True)
    assert seconds[0] > seconds[-1] == pytest.approx(found["store_all_seconds"])
    assert found["curve"][0]["budget_bytes"] == found["min_budget_bytes"]
    assert "Best usual" in cli("checkpoint", chain).stdout


def test_a_policy_is_compared_at_its_own_peak(cli, chain):
    plan = cli.json("checkpoint", chain, "--policy", "every:2")
    assert plan["budget_bytes"] == plan["usual"]["peak_bytes"]
    assert plan["seconds"] < plan["usual"]["seconds"]
    assert "than with that policy" in cli("checkpoint", chain, "--policy", "every:2").stdout


def test_a_plan_is_stored_as_a_run(cli, chain):
    cli("checkpoint", chain, "--budget", "70%", "--save")
    optimal = cli.json("show", "latest")["points"][0]
    assert optimal["tags"]["policy"] == "optimal"
    assert optimal["series"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"saved_bytes": 900000000', '"saved_bytes": -1', "layers[3].saved_bytes"),
        ('"saved_bytes": 900000000', '"saved_bytes": 1.5', "layers[3].saved_bytes"),
        ('"saved_bytes": 900000000', '"saved_bytes": 99999999999999999999', "saved_bytes"),
        ('"saved_bytes": 900000000', '"saved_bytes": 2251799813685248', "layers[3]"),
        (', "saved_bytes": 900000000', "", "layers[3].saved_bytes: it is missing"),
        ("0.009", "NaN", "layers[3].forward_seconds"),
        ("0.009", '"9 ms"', "layers[3].forward_seconds"),
        ('"input_bytes"', '"input"', "input_bytes: it is missing"),
    ],
)
def test_a_bad_chain_is_named_with_the_place(cli, chain, old, new, message):
    (cli.folder / "bad.json").write_text(chain.read_text().replace(old, new))
    error = cli("checkpoint", "bad.json", status=2).stderr
    assert "bad.json" in error
    assert message in error


@pytest.mark.parametrize("budget", ["-1", "lots", "2 parsecs", "1e30", "nan"])
def test_a_bad_budget_is_refused(cli, chain, budget):
    assert "budget" in cli("checkpoint", chain, f"--budget={budget}", status=2).stderr


def test_a_layers_name_stays_text(cli, chain):
    (cli.folder / "odd.json").write_text(chain.read_text().replace("stem", "\\u001b[2J%n"))
    shown = cli("checkpoint", "odd.json", "--budget", "70%").stdout
    assert "%n" in shown
    assert "\x1b" not in shown


@pytest.mark.skipif("TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES is not set")
def test_the_sample_plans_are_matched_exactly(cli):
    cases = json.loads(Path(os.environ["TARE_SAMPLES"], "checkpoint/plans.json").read_text())
    for case in cases["cases"]:
        (cli.folder / "chain.json").write_text(json.dumps(case["chain"]))
        budget, status = case["budget_bytes"], 0 if case["feasible"] else 1
        plan = cli.json("checkpoint", "chain.json", "--budget", budget, status=status)
        for key in ("min_budget_bytes", "store_all_bytes", "store_all_seconds"):
            assert plan[key] == case[key]
        assert plan.get("seconds") == case["optimal_seconds"]
        assert plan.get("usual", {}).get("seconds") == case["uniform_seconds"]
        if case["feasible"]:
            assert replay(case["chain"], plan["steps"]) == (plan["seconds"], plan["peak_bytes"])
            assert plan["peak_bytes"] <= budget
