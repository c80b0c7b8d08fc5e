import json
import signal
import time
from pathlib import Path

import pytest

# Two quick runs, then one that hangs, shrugs off SIGTERM and has a child in another session.
STUBBORN = """echo >>runs; [ $(wc -l <runs) -lt 3 ] && exit
trap '' TERM; setsid sleep 600 & echo $$ $! >pids.new; mv pids.new pids; sleep 600"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def survivors(folder):
    return [pid for pid in (folder / "pids").read_text().split() if Path("/proc", pid).exists()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_reports_cleans_up_and_leaves_nothing(cli, tmp_path, number):
    process = cli.start("run", "--json", "-r", "9", "-c", "touch cleaned", STUBBORN)
    wait_until((tmp_path / "pids").exists)
    process.send_signal(number)
    process.send_signal(number)  # timeout(1) sends two
    out, _ = process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert json.loads(out)["points"][0]["metrics"]["time"]["n"] == 2
    assert (tmp_path / "cleaned").exists()
    assert survivors(tmp_path) == []


def test_even_killing_tare_leaves_nothing(cli, tmp_path):
    process = cli.start("run", "-r", "9", STUBBORN)
    wait_until((tmp_path / "pids").exists)
    assert len(survivors(tmp_path)) == 2
    process.kill()
    process.communicate(timeout=60)
    wait_until(lambda: not survivors(tmp_path))


def test_a_timeout_ends_the_whole_tree(cli, tmp_path):
    done = cli("run", "-r", 9, "--timeout", "2s", STUBBORN, status=2)
    assert "killed at the timeout of 2.000 s" in done.stderr
    assert survivors(tmp_path) == []


def test_an_interrupted_comparison_gives_what_it_has(cli, tmp_path):
    process = cli.start("compare", "-w", "0", "true", STUBBORN)
    wait_until((tmp_path / "pids").exists)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate(timeout=60)
    assert "inconclusive" in out
    assert "2 pairs" in out


def test_a_command_stopped_for_wanting_the_terminal_fails_instead_of_hanging(cli):
    done = cli("run", "-p", "kill -TTIN 0", "true", status=2)
    assert "tried to use the terminal" in done.stderr
