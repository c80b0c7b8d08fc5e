"""A suite run alone, and two compared. Its clock is scripted, so its times are exact."""

import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def suite(cli):
    return Path(cli.path).parent / "tests/suites/scripted_suite"


@pytest.fixture
def alone(suite, cli):
    def run(*arguments, status=0, **settings):
        command = type(cli)(suite, cli.folder)
        return command(*arguments, status=status, env={**os.environ, **settings})

    return run


@pytest.fixture
def compare(suite, cli):
    def run(old, new, *arguments, status=0):
        sides = f"{old} {suite}", f"{new} {suite}"
        found = cli.json("compare", "--suite", *sides, *arguments, status=status)
        return {(each["name"], each["metric"]): each for each in found["comparisons"]}

    return run


def points_of(done):
    return json.loads(done.stdout)["points"]


def test_a_point_has_its_time_rates_and_own_metrics(alone):
    done = alone("--json", "-f", "steady", "-f", "hooked")
    steady, hooked = (point["metrics"] for point in points_of(done))
    assert steady["time"]["value"] == pytest.approx(1e-3)
    assert steady["items_per_second"]["value"] == pytest.approx(50_000)
    assert steady["bytes_per_second"]["value"] == pytest.approx(2e6)
    assert steady["accuracy"]["value"] == 0.9
    assert json.loads(done.stdout)["metric_defs"]["accuracy"]["direction"] == "higher"
    assert hooked["time"]["value"] == pytest.approx(5e-4)


def test_a_sweep_over_sizes_gets_its_fit(alone):
    fits = [
        each for each in points_of(alone("--json", "-f", "sweep")) if each["scenario"] == "scaling"
    ]
    exponents = {
        each["tags"]["power"]: each["metrics"]["scaling_exponent"]["value"] for each in fits
    }
    assert exponents == pytest.approx({"1": 1, "2": 2})
    assert "n^2.00" in alone("-f", "sweep").stdout


def test_the_table_is_saved_and_shown_again(alone, cli):
    table = alone("--save", "-f", "steady", "-r", 12).stdout
    assert "1.000 ms" in table
    assert "accuracy 0.9" in table
    assert table in cli("show", "latest").stdout
    assert cli.json("show", "latest")["points"][0]["metrics"]["time"]["n"] == 12


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ("n=1..3", "1 2 3"),
        ("n=0..1+0.25", "0 0.25 0.5 0.75 1"),
        ("n=0.1..0.3+0.1", "0.1 0.2 0.3"),
        ("n=1Ki..4Ki*2, 7", "1024 2048 4096 7"),
        ("n=-1..0,fast,2Mi", "-1 0 fast 2097152"),
        (r"n=a\,b,\1..2", "a,b 1..2"),
    ],
)
def test_axes(alone, axis, values):
    listed = alone("--list", "-f", "x", EXTRA="x", AXIS=axis).stdout.split()
    assert listed == [f"x/n={value}" for value in values.split()]


@pytest.mark.parametrize(
    "axis",
    ["n", "=1", "n=", "n=1,", "n=3..1", "n=1..9*1", "n=0..9*2", "n=1..", "n=1..1e9", "n=1,1"],
)
def test_a_bad_axis_is_named(alone, axis):
    assert "the benchmark 'x'" in alone("--list", EXTRA="x", AXIS=axis, status=2).stderr


def test_a_filter_matches_whole_parts(alone):
    assert len(alone("-l", "-f", "size=16").stdout.split()) == 2
    assert alone("-l", "-f", "sw*/power=2/size=64").stdout == "sweep/power=2/size=64\n"
    assert "no benchmark matches 'swe'" in alone("-f", "swe", status=2).stderr


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ("crash", "signal 9 (Killed). Its standard error ended with:\nlast words"),
        ("exit", "exited with status 0"),
        ("hang", "did not respond"),
        ("refuse", "returning 7"),
        ("axis", "no axis 'absent'"),
        ("idle", "without running anything"),
    ],
)
def test_one_failure_does_not_stop_the_rest(alone, how, reason):
    patience = ["--timeout", 3] if how == "hang" else []
    done = alone("--json", "-f", "fragile", "-f", "x", *patience, FRAGILE=how, EXTRA="x", status=2)
    fragile, later = points_of(done)
    assert (fragile["status"], fragile["metrics"]) == ("failed", {})
    assert reason in fragile["reason"]
    assert later["metrics"]["time"]["value"] == pytest.approx(1e-3)


@pytest.mark.parametrize(("how", "reason"), [("skip", "not today"), ("cuda:999", "CUDA")])
def test_a_skip_has_its_reason(alone, how, reason):
    (point,) = points_of(alone("--json", "-f", "fragile", FRAGILE=how))
    assert point["status"] == "skipped"
    assert reason in point["reason"]


def test_printing_disturbs_nothing(alone):
    assert "oops" not in alone("-f", "chatty").stderr
    shown = alone("--json", "--show-output", "-f", "chatty")
    assert "oops" in shown.stderr
    assert points_of(shown)[0]["metrics"]["time"]["value"] == pytest.approx(1e-3)


def test_cxx_lambdas_and_their_exceptions(cli, suite):
    run = cli.json("run", "--suite", suite.with_name("lambda_suite"), "-t", "20ms", status=2)
    small, large, throws = run["points"]
    assert small["metrics"]["time"]["value"] > 0 < large["metrics"]["time"]["value"]
    assert throws["reason"] == "out of cheese"


def test_only_the_slower_benchmark_is_named_and_the_rest_stop_early(compare):
    found = compare("", "STEADY=1.03", "-f", "steady", "-f", "hooked", "-f", "chatty", status=1)
    assert [key for key, each in found.items() if each["verdict"] != "same"] == [("steady", "time")]
    assert found["steady", "time"]["ratio"] == pytest.approx(1.03, abs=1e-4)
    assert found["steady", "time"]["baseline_value"] == pytest.approx(1e-3)
    assert found["hooked", "time"]["pairs"] <= 20


def test_a_process_s_luck_is_noise(cli, compare):
    (cli.folder / "new").write_text("." * 1000)
    found = compare("LUCK=old", "LUCK=new", "-f", "lucky", "--max-runs", 30)["lucky", "time"]
    assert (found["verdict"], found["pairs"]) == ("inconclusive", 30)
    assert found["pair_time_s"] > 0
    assert found["lower"] < 0.995 < 1.005 < found["upper"]
    compare("LUCK=old", "LUCK=new", "-f", "lucky", "--max-runs", 3, "--strict", status=3)


def test_too_few_rounds_do_not_pass_an_evident_loss(compare):
    found = compare("", "STEADY=3", "-f", "steady", "--runs", 5, status=3)["steady", "time"]
    assert (found["verdict"], found["gate"]) == ("inconclusive", "undecided")


def test_the_threshold_decides_what_fails(compare):
    found = compare("", "STEADY=1.03", "-f", "steady", "--threshold", "5%")["steady", "time"]
    assert (found["verdict"], found["reason"]) == ("same", "a real loss, but within the threshold")
    assert compare("STEADY=2", "", "-f", "steady")["steady", "time"]["verdict"] == "better"


def test_occasional_slow_calls_count(compare):
    found = compare("", "TENTH=3", "-f", "tenth", status=1)["tenth", "time"]
    assert found["mean_ratio"] == pytest.approx(1.2, abs=0.1)


def test_own_metrics_are_judged_in_their_direction(compare):
    found = compare("", "ACCURACY=0.81 ERRORS=2", "-f", "steady", status=1)
    assert found["steady", "accuracy"]["verdict"] == found["steady", "errors"]["verdict"] == "worse"
    assert found["steady", "accuracy"]["ratio"] == pytest.approx(0.9, abs=1e-4)
    assert "ratio" not in found["steady", "errors"]
    assert (
        compare("", "NO_ERRORS=1", "-f", "steady", status=3)["steady", "errors"]["verdict"]
        == "missing"
    )


@pytest.mark.parametrize(
    ("old", "new", "name", "verdict", "status"),
    [
        ("EXTRA=x", "", "x", "missing", 3),
        ("", "EXTRA=x", "x", "new", 0),
        ("", "FRAGILE=crash", "fragile", "failed", 3),
        ("", "FRAGILE=skip", "fragile", "missing", 3),
        ("FRAGILE=crash", "", "fragile", "new", 0),
        ("FRAGILE=skip", "FRAGILE=skip", "fragile", "incomparable", 0),
    ],
)
def test_what_cannot_be_compared_is_listed(compare, old, new, name, verdict, status):
    found = compare(old, new, "-f", name, "-f", "hooked", status=status)
    assert (found[name, "time"]["verdict"], found["hooked", "time"]["verdict"]) == (verdict, "same")


def test_comparing_nothing_is_no_pass(compare):
    assert (
        compare("", "CLOCK=other", "-f", "hooked", status=3)["hooked", "time"]["verdict"]
        == "incomparable"
    )
    compare("", "EXTRA=x", "-f", "x", status=3)


def test_the_output_is_that_of_check(cli, suite):
    exports = "--export-markdown", "a.md", "--export-junit", "a.xml", "--save"
    done = cli("compare", "--suite", suite, f"STEADY=2 {suite}", "-f", "steady", *exports, status=1)
    assert done.stdout.endswith("gate failed: 1 worse, 2 same\n")
    assert cli("show", "latest").stdout == done.stdout
    assert "Performance gate failed" in (cli.folder / "a.md").read_text()
    assert "<failure" in (cli.folder / "a.xml").read_text()


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("true", "did not start as a suite"),
        ("./absent", "not found"),
        (r"printf 'hello 1\n2\n' >&0; sleep 9", "version 2 of the suite protocol"),
        ("echo Hello there >&0; sleep 9", "does not begin a message"),
        (r"printf 'hello 1\n1\nrun 1\n{\n' >&0; sleep 9", "line 1"),
    ],
)
def test_what_is_no_suite_is_refused(cli, suite, command, complaint):
    assert complaint in cli("compare", "--suite", suite, command, status=2).stderr


def test_a_worker_written_from_the_documented_protocol_is_understood(cli, root):
    worker = f"python3 {root}/tests/suites/protocol_v1.py"
    found = cli.json("compare", "--suite", f"{worker} 0.001", f"{worker} 0.002", "-M", 9, status=1)
    assert found["comparisons"][0]["ratio"] == pytest.approx(2, abs=1e-4)
    assert (
        cli.json("run", "--suite", f"{worker} 0.25")["points"][0]["metrics"]["time"]["value"]
        == 0.25
    )


def test_a_hung_worker_does_not_outlive_its_driver(suite, cli):
    pipes = {"stderr": subprocess.PIPE, "env": {**os.environ, "FRAGILE": "hang"}}
    with subprocess.Popen([suite, "-f", "fragile", "--show-output"], **pipes) as driver:
        assert driver.stderr.readline() == b"last words\n"
        driver.kill()
        assert driver.stderr.read() == b""  # the worker holds this pipe for as long as it lives


def test_a_comparison_records_its_pinning_and_stages_its_workers(cli, suite):
    cpu = str(min(os.sched_getaffinity(0)))
    run = cli.json("compare", "--suite", suite, suite, "-f", "steady", "--pin", cpu)
    assert run["points"][0]["conditions"]["pinning"] == cpu
    assert not any("copy their code" in warning for warning in run.get("warnings", []))
