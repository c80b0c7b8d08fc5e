"""What tare starts on the side ends with it."""

import signal
from pathlib import Path

import pytest
from helpers import until

LINGER = "sleep 600 & sleep 0.2; echo $! > pid.new; mv pid.new pid; wait"
JOB = "while [ ! -e end ]; do sleep 0.1; done"


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    "words",
    [
        ["check", "10.csv", "20.csv", "--rerun", LINGER],
        ["watch", "-a", "memory > 1", "--on-alert", LINGER, "--", JOB],
    ],
    ids=["rerun", "alert"],
)
def test_no_command_outlives_tare(cli, words, ending):
    for value in 10, 20:
        (cli.folder / f"{value}.csv").write_text(f"name,time_s\na,{value}\n")
    with cli.start(*words) as tare:
        until((cli.folder / "pid").exists)
        tare.send_signal(ending)
        (cli.folder / "end").touch()
        tare.wait()
        until(lambda: not is_running((cli.folder / "pid").read_text().strip()))
