import json
import os
import subprocess
import sys

import pytest


def metric(run, name, point=0):
    return run["points"][point]["metrics"][name]


def test_wall_and_cpu_time_are_told_apart(cli):
    run = cli.json("run", "-r", 3, "sleep 0.2")
    samples = metric(run, "time")["samples"]
    assert len(samples) == 3
    assert min(samples) >= 0.2
    assert metric(run, "time")["value"] == pytest.approx(sum(samples) / 3)
    assert 0 < metric(run, "cpu_time")["value"] < 0.1
    assert run["metric_defs"]["time"]["unit"] == "s"


def test_each_command_has_its_own_peak_memory(cli):
    hog = f"{sys.executable} -c 'b\"x\" * 200_000_000'"
    run = cli.json("run", "-r", 1, hog, "true")
    assert 200e6 < metric(run, "peak_rss_bytes", 0)["value"] < 240e6
    assert metric(run, "peak_rss_bytes", 1)["value"] < 20e6


def test_hooks_run_in_order_and_are_not_timed(cli, tmp_path):
    hooks = ["-s", "printf S >>log", "-p", "printf p >>log; sleep 0.3"]
    hooks += ["--conclude", "printf c >>log", "-c", "printf C >>log"]
    run = cli.json("run", "-w", 1, "-r", 2, *hooks, "printf r >>log")
    assert (tmp_path / "log").read_text() == "SprcprcprcC"
    assert min(metric(run, "time")["samples"]) < 0.3


def test_setup_may_build_the_program(cli):
    run = cli.json("run", "-r", 1, "-s", "cp /bin/true built", "./built")
    assert metric(run, "time")["n"] == 1


def test_parameters_give_every_combination(cli):
    grid = ["-L", "word", r"a\,b,{n}", "-P", "n", "0.1", "0.3", "-D", "0.1"]
    run = cli.json("run", "-r", 1, *grid, "-n", "{word}/{n}", "true {n}")
    assert [point["name"] for point in run["points"]] == [
        f"{word}/{n}" for n in ("0.1", "0.2", "0.3") for word in ("a,b", "{n}")
    ]
    assert run["points"][0]["tags"] == {"word": "a,b", "n": "0.1"}


@pytest.mark.parametrize(
    ("options", "line", "shell", "printed"),
    [
        ([], "echo 'a  b'", "none", "a  b"),
        ([], "echo $((1 + 1))", "/bin/sh", "2"),
        (["-N"], "echo $HOME;", "none", "$HOME;"),
        (["-S", "bash --norc"], "echo {1..3}", "bash --norc", "1 2 3"),
    ],
)
def test_a_shell_is_used_when_needed_or_asked_for(cli, options, line, shell, printed):
    assert cli("run", "-r", 1, "--show-output", *options, line).stdout.startswith(printed + "\n")
    assert cli.json("run", "-r", 1, *options, line)["points"][0]["conditions"]["shell"] == shell


def test_every_run_reads_the_input_from_its_start(cli, tmp_path):
    (tmp_path / "in").write_text("xy")
    cli("run", "-r", 3, "--input", "in", "cat >>out")
    assert (tmp_path / "out").read_text() == "xyxyxy"


def test_shown_output_stays_out_of_the_json(cli):
    done = cli("run", "--json", "--show-output", "-r", 1, "-n", "x", "echo hello")
    assert "hello" in done.stderr
    assert "hello" not in done.stdout


def test_floods_of_output_do_not_block(cli):
    flood = "head -c 20000000 /dev/zero; head -c 20000000 /dev/zero >&2"
    assert metric(cli.json("run", "-r", 1, "--output", "pipe", flood), "time")["n"] == 1


def test_a_failure_shows_the_end_of_standard_error(cli, tmp_path):
    line = r"seq 100000 >&2; printf '\033[2Jboom' >&2; exit 3"
    done = cli("run", "-c", "touch cleaned", line, status=2)
    assert "exited with status 3" in done.stderr
    assert done.stderr.endswith("100000\n\\x1b[2Jboom\n")
    assert len(done.stderr) < 500
    assert (tmp_path / "cleaned").exists()


def test_results_before_a_failure_are_kept(cli):
    run = cli.json("run", "-r", 2, "true", "false", status=2)
    assert metric(run, "time")["n"] == 2
    assert run["points"][1]["status"] == "failed"
    assert run["points"][1]["metrics"] == {}


def test_ignored_failures_are_counted(cli):
    run = cli.json("run", "-i", "-r", 2, "false")
    assert "2 of 2 runs failed" in run["points"][0]["warnings"][0]


@pytest.mark.parametrize("line", ["no-such-program", "./no-such-file", "no-such-program >f"])
def test_a_missing_command_is_an_error_even_when_failures_are_ignored(cli, line):
    assert "no-such" in cli("run", "-i", line, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name a command"),
        ([""], "command is empty"),
        (["--frobnicate", "true"], "unknown option --frobnicate"),
        (["true", "-r"], "-r needs a value"),
        (["-r", "0", "true"], "--runs takes a whole number"),
        (["-m", "5", "-M", "2", "true"], "exceeds the most"),
        (["--timeout", "soon", "true"], "not a duration"),
        (["true", "-L", "x"], "needs NAME VALUES"),
        (["-P", "x", "1", "999999999", "true"], "limit of 10000"),
        (["-p", "a", "-p", "b", "true"], "given 2 times for 1 command"),
        (["--input", "absent", "true"], "absent: cannot open"),
        (["-o", "absent/run.json", "sleep 600"], "absent/run.json: cannot write"),
        (["--pin", "x", "true"], "not a list of CPUs"),
    ],
)
def test_bad_usage_is_explained(cli, arguments, complaint):
    done = cli("run", *arguments, status=2)
    assert complaint in done.stderr
    assert done.stdout == ""


def test_the_environment_is_recorded_but_not_its_variables(cli):
    run = cli.json("run", "-r", 1, "true", env={**os.environ, "API_TOKEN": "hunter2"})
    environment = run["environment"]
    assert environment["cores_allowed"] == len(os.sched_getaffinity(0))
    assert {"cpu", "load_average", "clock", "tare_version"} <= set(environment)
    assert ("governor" in environment) != ("governor_unavailable" in environment)
    assert run["commit"] is None
    assert "hunter2" not in str(run)


def test_git_state_is_recorded(cli, tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True)

    def state():
        run = cli.json("run", "-r", 1, "true")
        return run["commit"], run["branch"], run["environment"]["git_dirty"]

    git("init", "-b", "topic")
    (tmp_path / "file").write_text("1")
    git("add", "file")
    git("commit", "-m", "first")
    commit = git("rev-parse", "HEAD").strip()
    assert state() == (commit, "topic", False)
    git("checkout", "--detach")
    (tmp_path / "file").write_text("22")
    assert state() == (commit, None, True)


def test_a_dash_gives_an_export_standard_output_to_itself(cli):
    done = cli("run", "-r", 1, "--show-output", "-n", "x", "--export-json", "-", "echo hello")
    assert json.loads(done.stdout)["points"][0]["name"] == "x"
    assert done.stderr.startswith("hello\n")
    assert "peak_rss_bytes" in done.stderr
    assert not any(cli.folder.iterdir())
    assert "name a file" in cli("run", "--json", "--html", "-", "true", status=2).stderr
