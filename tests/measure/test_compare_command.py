"""The differences here dwarf any noise. Fine verdicts are tested on a scripted clock."""

import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import pytest

QUICK, SLOW = "sleep 0.01", "sleep 0.12"


def test_a_sleep_is_caught_although_it_costs_no_cpu_time(cli):
    wall, cpu = cli.json("compare", QUICK, SLOW)["comparisons"]
    assert (wall["name"], wall["baseline"], wall["metric"]) == (SLOW, QUICK, "time")
    assert wall["verdict"] == "worse"
    assert 1 < wall["lower"] <= wall["ratio"] <= wall["upper"]
    assert cpu["metric"] == "cpu_time"
    assert cpu["ratio"] < wall["ratio"]


def test_the_gate_fails_a_slowdown_and_passes_a_speed_up(cli):
    failed = cli("compare", "--fail-above", "2%", "-n", "old", "-n", "new", QUICK, SLOW, status=1)
    assert "worse: `new` is " in failed.stdout
    assert "× slower than `old` (95% interval " in failed.stdout
    assert "gate passed" in cli("compare", "--fail-above=2%", "--strict", SLOW, QUICK).stdout


def test_an_interval_under_the_threshold_passes_without_the_pairs_for_same(cli):
    run = cli.json("compare", "-r", 12, "--strict", "--fail-above", "200%", SLOW, SLOW)
    assert run["comparisons"][0]["gate"] == "passed"


@pytest.mark.parametrize("runs", [1, 5])
def test_a_gate_with_too_few_pairs_does_not_pass_an_evident_loss(cli, runs):
    run = cli.json("compare", "-r", runs, "--fail-above", "5%", QUICK, "sleep 0.3", status=3)
    assert run["comparisons"][0]["severity"] == "critical"


@pytest.mark.parametrize(("strict", "status"), [([], 0), (["--strict"], 3)])
def test_any_other_undecided_gate_fails_only_when_strict(cli, strict, status):
    run = cli.json("compare", "-r", 3, "--fail-above", "2%", *strict, SLOW, QUICK, status=status)
    assert run["comparisons"][0]["verdict"] == "inconclusive"
    assert run["comparisons"][0]["gate"] == "undecided"
    assert "lower" not in run["comparisons"][0]


def test_each_round_runs_every_command_in_a_random_order(cli, tmp_path):
    cli("compare", "-w", 0, "-r", 60, "--seed", 1, "-L", "x", "a,b,c", "printf {x} >>log")
    log = (tmp_path / "log").read_text()
    rounds = {log[at : at + 3] for at in range(0, 180, 3)}
    assert rounds == {"abc", "acb", "bac", "bca", "cab", "cba"}


def test_one_line_with_shell_syntax_puts_both_in_a_shell(cli):
    run = cli.json("compare", "-r", 1, "true", "true | true")
    assert [point["conditions"]["shell"] for point in run["points"]] == ["/bin/sh"] * 2


def test_programs_with_children_are_not_pinned_unless_asked(cli, tmp_path):
    def cpus_seen(*options):
        line = "sleep 0.01; sleep 0.01; nproc >seen"
        run = cli.json("compare", "-r", 1, *options, line, line)
        return run["points"][0]["conditions"]["pinning"], int((tmp_path / "seen").read_text())

    allowed = os.sched_getaffinity(0)
    assert cpus_seen() == ("none", len(allowed))
    assert cpus_seen("--pin", min(allowed)) == (str(min(allowed)), 1)


def test_a_failing_candidate_gets_no_verdict(cli):
    done = cli("compare", "true", "ls /no-such-folder", status=2)
    assert "no-such-folder" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["true"], "at least one candidate"), (["--fail-above", "2", "a", "b"], "write 2% or 200%")],
)
def test_bad_usage_is_explained(cli, arguments, complaint):
    assert complaint in cli("compare", *arguments, status=2).stderr


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_progress_bar_and_colour_unless_refused(cli, no_color):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    words = [cli.path, "compare", "-r", "3", QUICK, SLOW]
    subprocess.run(words, stdout=terminal, stderr=terminal, env=environment, check=True)
    shown = b""
    while b"Allow more time" not in shown:
        shown += os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert "░".encode() in shown
    assert b" left" in shown
    assert (b"\033[1m" in shown) == (not no_color)


def test_a_candidate_that_only_fails_fast_does_not_pass(cli):
    gate = ["--fail-above", "2%", "--strict"]
    assert "gate undecided" in cli("compare", "-i", "-r", 12, *gate, SLOW, "false", status=3).stdout


def test_a_parameter_outside_the_command_line_joins_the_name(cli):
    run = cli.json("compare", "-r", 1, "-L", "n", "1,2", "-p", "echo {n}", "true")
    assert (run["comparisons"][0]["baseline"], run["comparisons"][0]["name"]) == (
        "true (n=1)",
        "true (n=2)",
    )


def test_a_precision_that_was_not_reached_is_admitted(cli):
    done = cli("compare", "-r", 9, "--precision", "0.0001%", "true", "true")
    assert "precision of 0.0001% was not reached" in done.stderr


def test_markdown_and_junit_carry_the_verdict_the_ratio_and_the_gate(cli):
    gate = "--fail-above", "5%", "--markdown", "--export-junit", "a.xml"
    page = cli("compare", *gate, QUICK, SLOW, status=1).stdout
    assert re.search(r"worse.*\d× slower.*gate failed", page, re.DOTALL)
    message = ElementTree.parse(cli.folder / "a.xml").find(".//failure").get("message")
    assert re.match(r"worse: .* ms to .* ms, [\d.]+× \(.*\); gate failed at 5%;", message)
    assert f"against {QUICK}, in " in message


def test_several_candidates_give_one_closing_gate_line(cli):
    names = "-n", "old", "-n", "slow", "-n", "quick"
    sides = "sleep 0.05", "sleep 0.3", QUICK
    lines = cli("compare", "--fail-above=5%", "-M", 14, *names, *sides, status=1).stdout.split("\n")
    assert [line for line in lines if line.startswith("gate")] == [lines[-2]]
    assert lines[-2] == "gate failed: the slowdown of `slow` is above 5%."
