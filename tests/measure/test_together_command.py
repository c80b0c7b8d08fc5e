"""`--together`. As in the other tests of commands, the differences dwarf any noise."""

import os
import signal
from pathlib import Path

import pytest
from helpers import until

WORK = "awk 'BEGIN { for (i = 0; i < 1500000; i++) x += i }'"
IN_TURNS = "--pin", "none"
needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")


def compare(cli, *arguments, **options):
    run = cli.json("compare", "--together", *arguments, **options)
    return run["comparisons"][0], run["points"][0]


@pytest.mark.parametrize("mode", [(), IN_TURNS])
def test_the_sides_run_at_once_even_if_one_waits_for_the_other(cli, mode):
    def side(own, other):
        wait = f"for i in $(seq 20); do [ -e {other} ] && break; sleep 0.02; done"
        return f"touch {own}; {wait}; [ -e {other} ] && echo >> {own}.met || rm {own}"

    compare(cli, "-r", 2, *mode, side("a", "b"), side("b", "a"))
    assert [(cli.folder / name).read_text() for name in ("a.met", "b.met")] == ["\n\n"] * 2


def test_single_threads_share_one_cpu_and_each_has_its_own_time(cli):
    found, point = compare(cli, "-r", 10, WORK, WORK.replace("1500000", "3000000"))
    assert (found["metric"], found["verdict"]) == ("time", "worse")
    assert found["ratio"] == pytest.approx(2, rel=0.25)
    assert point["conditions"]["together"] == "on one CPU"
    assert point["metrics"]["time"]["value"] < 1.5 * point["metrics"]["cpu_time"]["value"]


@pytest.mark.parametrize(
    ("mode", "old", "new"),
    [
        ((), "sleep 0.02", "sleep 0.2"),
        ((), f"{WORK}; true", f"{WORK}; sleep 0.3; true"),
        (IN_TURNS, f"{WORK}; true", f"sleep 0.3; {WORK}"),
    ],
)
def test_a_candidate_that_only_waits_longer_fails(cli, mode, old, new):
    found, _ = compare(cli, "-r", 10, "--fail-above", "5%", *mode, old, new, status=1)
    assert found["value"] - found["baseline_value"] > 0.15


@needs_two_cpus
def test_parallel_work_takes_turns_and_losing_it_does_not_pass(cli):
    sides = f"{WORK} & {WORK}; wait", f"{WORK}; {WORK}"
    done = cli.start("compare", "--together", "--strict", "--fail-above=2%", "-r", "12", *sides)
    assert "ran together, in turns. Their times are of shared running" in done.communicate()[0]
    assert done.returncode in (1, 3)


def test_a_program_that_reports_its_own_speed_is_read_only_when_alone(cli):
    count = (
        "mkdir $$.running; sleep 0.1; echo running: $(ls -d *.running | wc -l); rmdir $$.running"
    )
    metric = "--read-metric", "running", "lower", "running: (.*)"
    _, point = compare(cli, "-r", 3, *metric, count, count)
    assert point["metrics"]["running"]["samples"] == [1, 1, 1]


def test_sides_that_cannot_tolerate_each_other_are_told_so(cli):
    lock = "mkdir lock && sleep 0.2 && rmdir lock"
    done = cli("compare", "--together", lock, lock, status=2)
    assert "while the commands ran together" in done.stderr


def test_its_times_are_not_checked_against_those_of_a_command_alone(cli):
    cli("compare", "-r", 2, "true", "true", "-o", "apart.json")
    cli("compare", "-r", 2, "--together", "true", "true", "-o", "together.json")
    assert "incomparable" in cli("check", "apart.json", "together.json", status=3).stdout


def test_an_inconclusive_result_suggests_it(cli):
    assert "--together cancels" in cli("compare", "-r", 2, "true", "true").stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["--suite", "a", "b"], "is for commands"), (["true"] * 17, "from 2 to 16 commands")],
)
def test_what_cannot_run_together_is_refused(cli, arguments, complaint):
    assert complaint in cli("compare", "--together", *arguments, status=2).stderr


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def kill_with_launchers(tare):
    launchers = Path(f"/proc/{tare.pid}/task/{tare.pid}/children").read_text().split()
    for number in signal.SIGSTOP, signal.SIGKILL:  # so that none can clean up after another
        for pid in (*map(int, launchers), tare.pid):
            os.kill(pid, number)


@pytest.mark.parametrize("ending", ["interrupted", "killed", "killed with its launchers"])
def test_no_process_is_left_stopped_even_outside_its_session(cli, ending):
    spin = "setsid sh -c 'echo $$ >> pids; while :; do :; done' & wait"
    tare = cli.start("compare", "--together", "-w", "0", spin, spin)
    listed = cli.folder / "pids"
    until(lambda: listed.exists() and len(listed.read_text().split()) == 2)
    spinners = [int(pid) for pid in listed.read_text().split()]
    for pid in spinners:
        until(lambda pid=pid: state_of(pid) == "T")

    if ending == "killed with its launchers":
        kill_with_launchers(tare)
    else:
        tare.send_signal(signal.SIGINT if ending == "interrupted" else signal.SIGKILL)
    tare.communicate()
    until(lambda: all(state_of(pid) == "Z" for pid in spinners))


def test_no_process_of_a_suite_is_left_stopped(cli):
    suite = cli.path.parent / "tests/suites/scripted_suite"
    side = f"trap '' HUP; sleep 600 & echo $! >> pids; exec {suite}"
    tare = cli.start("compare", "--suite", "-f", "steady", "-r", "100000", side, side)
    listed = cli.folder / "pids"

    def states():
        return {state_of(pid) for pid in listed.read_text().split()}

    until(lambda: listed.exists() and "T" in states())
    kill_with_launchers(tare)
    tare.communicate()
    until(lambda: states() == {"Z"})
