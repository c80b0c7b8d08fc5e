"""Metrics beyond time: peak memory, and numbers that a command prints or writes."""

import sys

import pytest

SPEED = "--read-metric", "speed", "higher", r"([\d.,]+) tokens/s"


def findings(cli, *arguments, **options):
    run = cli.json("compare", *arguments, **options)
    return {each["metric"]: each for each in run["comparisons"]}


def holding(mebibytes):
    return f"{sys.executable} -S -c 'b\"x\" * ({mebibytes} << 20)'"


def test_peak_memory_gets_a_verdict_and_can_be_gated(cli):
    sides = "-r", 10, holding(20), holding(40)
    found = findings(cli, *sides)
    assert list(found) == ["time", "cpu_time", "peak_rss_bytes"]
    peak = found["peak_rss_bytes"]
    assert peak["verdict"] == "worse"
    assert peak["value"] - peak["baseline_value"] == pytest.approx(20 << 20, rel=0.05)
    assert "Peak memory: worse, " in cli("compare", *sides).stdout
    failed = cli("compare", "--fail-above", "peak_rss_bytes=10%", *sides, status=1)
    assert failed.stdout.endswith("gate failed: the loss in peak memory is above 10%.\n")
    cli("compare", "--strict", "--fail-above", "peak_rss_bytes=300%", *sides)


@pytest.mark.parametrize(
    ("new", "verdict", "status"), [(90, "worse", 1), (99, "worse", 0), (120, "better", 0)]
)
def test_a_printed_number_is_judged_in_its_direction(cli, new, verdict, status):
    sides = "echo 100 tokens/s", f"echo {new} tokens/s"
    gate = "--strict", "--fail-above", "speed=5%"
    found = findings(cli, "-r", 10, *SPEED, *gate, *sides, status=status)["speed"]
    assert found["verdict"] == verdict
    assert found["ratio"] == pytest.approx(new / 100, abs=1e-4)


@pytest.mark.parametrize(
    ("output", "value"),
    [
        (r"1 tokens/s\n2 tokens/s, then 3.5 tokens/s\ndone\n", 3.5),
        (r"1 tokens/s\r2 tokens/s\r", 2),
        (r"\357\273\277 7 tokens/s\r\n", 7),
        (r"\0\377 12,345.5 tokens/s", 12345.5),
    ],
)
def test_the_last_match_counts_on_either_stream(cli, output, value):
    run = cli.json("run", "-r", 2, *SPEED, f"printf '{output}' >&2")
    assert run["points"][0]["metrics"]["speed"]["samples"] == [value, value]
    assert run["metric_defs"]["speed"]["direction"] == "higher"


def test_an_exponent_that_the_pattern_leaves_out_is_read(cli):
    run = cli.json(
        "run", "-r", 1, "--read-metric", "loss", "lower", "loss=([0-9.]+)", "echo loss=2.5e-3"
    )
    assert run["points"][0]["metrics"]["loss"]["value"] == 0.0025


def test_numbers_that_reach_zero_are_compared_without_a_ratio(cli):
    errors = "--read-metric", "errors", "lower", "errors: (.*)", "--fail-above", "errors=1%"
    done = cli("compare", "-r", 10, *errors, "echo errors: 0", "echo errors: 2", status=1)
    assert "worse: `echo errors: 2` has a mean errors of 2" in done.stdout


def test_a_number_is_read_from_a_file_that_each_run_must_write(cli):
    metric = *SPEED, "--metric-file", "speed", "out"
    old, new = "echo 100 tokens/s > out", "echo 50 tokens/s > out"
    assert findings(cli, "-r", 10, *metric, old, new)["speed"]["verdict"] == "worse"
    assert "'true' did not write it" in cli("compare", *metric, old, "true", status=2).stderr


def test_captured_output_is_still_shown_and_explains_a_failure(cli):
    shown = cli("run", "-r", 1, *SPEED, "--show-output", "echo $((6 * 7)) tokens/s")
    assert shown.stdout.startswith("42 tokens/s\n")
    failed = cli("run", *SPEED, "echo $((6 * 7)); ls no-such-file", status=2)
    assert "Its output ended with:\n42\nls: " in failed.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([*SPEED], "no line matches '([\\d.,]+) tokens/s'. It ends with:\nloss nan"),
        (["--read-metric", "loss", "lower", "loss (.*)"], "'nan', which is not a finite number"),
        (["--read-metric", "loss", "lower", "loss"], "needs parentheses around the number"),
        (["--read-metric", "loss", "lower", "(["], "not an extended regular expression"),
        (["--read-metric", "loss", "less", "(.*)"], "higher or lower, not 'less'"),
        (["--read-metric", "time", "lower", "(.*)"], "choose another name"),
        ([*SPEED, *SPEED], "given twice"),
        ([*SPEED, "--metric-file", "speed", "absent"], "absent: cannot read speed from it"),
        (["--metric-file", "speed", "out"], "needs a --read-metric of that name"),
        (["--fail-above", "memory=5%"], "there are time, cpu_time and peak_rss_bytes"),
        (["--fail-above", "cpu_time=5%", "--suite"], "are for commands"),
    ],
)
def test_a_metric_that_cannot_be_had_is_an_error(cli, arguments, complaint):
    done = cli("compare", *arguments, "echo loss nan", "echo loss nan", status=2)
    assert complaint in done.stderr
