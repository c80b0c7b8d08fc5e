"""tare watch, on real processes. Jobs wait for what they expect, so no test depends on speed."""

import fcntl
import json
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pyte
import pytest
from helpers import until, values
from prometheus_client.parser import text_string_to_metric_families

MIB = 2**20
PRELUDE = """
import os, sys, time
def until(done):
    deadline = time.monotonic() + 60
    while not done() and time.monotonic() < deadline:
        time.sleep(0.01)
def lines(path):
    return len(open(path).readlines())
def feed(text):
    with open(os.environ["TARE_METRICS"], "w") as pipe:
        print(text, file=pipe)
"""


def job(code):
    return ["--", sys.executable, "-S", "-c", PRELUDE + code]


def test_a_spike_between_samples_is_the_peak_and_the_next_job_starts_afresh(cli):
    large = cli.json("watch", "-i", "1h", *job("b'x' * (200 << 20)"))
    assert 200 < values(large["points"][0])["peak_memory_bytes"] / MIB < 220
    assert not any("estimate" in each for each in large["points"][0].get("warnings", []))
    assert (
        values(cli.json("watch", *job("b'x' * (5 << 20)"))["points"][0])["peak_memory_bytes"]
        < 20 * MIB
    )


@pytest.mark.parametrize("script", ["true | true", "sleep 0.2; true | true"])
def test_children_that_no_sample_saw_make_the_peak_an_estimate(cli, script):
    run = cli.json("watch", "-i", "1h", "--", "sh", "-c", script)
    assert any("each process by itself" in each for each in run["points"][0]["warnings"])


def test_a_job_with_one_sample_says_so(cli):
    code = "until(lambda: os.path.exists('metrics') and 'tare_rss_bytes' in open('metrics').read())"
    run = cli.json("watch", "-i", "1h", "--prometheus", "metrics", *job(code))
    assert any("only one sample" in each for each in run["points"][0]["warnings"])


def test_a_large_parent_is_not_charged_to_the_job(cli):
    ballast = b"x" * (400 << 20)
    assert (
        values(cli.json("watch", "--", "true")["points"][0])["peak_memory_bytes"]
        < 20 * MIB
        < len(ballast)
    )


def test_workers_count_and_what_they_share_counts_once(cli):
    code = """
shared = b"x" * (100 << 20)
for worker in range(4):
    if os.fork() == 0:
        own = b"y" * (50 << 20)
        open(str(worker), "w").close()
        until(lambda: len(os.listdir()) == 4)
        time.sleep(1)
        os._exit(0)
for _ in range(4):
    os.wait()
"""
    run = cli.json("watch", *job(code))
    assert values(run["points"][0])["peak_memory_bytes"] / MIB == pytest.approx(310, rel=0.1)
    assert values(run["points"][0])["peak_processes"] == 5
    assert any("estimate" in each for each in run["points"][0]["warnings"])


def test_an_orphans_cpu_time_counts(cli):
    code = """
reader, writer = os.pipe()
if os.fork() == 0:
    if os.fork() == 0:
        until(lambda: [sum(range(10**6))] and time.process_time() > 0.3)
    os._exit(0)
os.close(writer)
os.read(reader, 1)
"""
    assert 0.3 < values(cli.json("watch", *job(code))["points"][0])["cpu_time"] < 0.6


def test_the_status_and_the_streams_are_the_commands(cli):
    done = cli("watch", "--json", "--", "sh", "-c", "cat; exit 7", input="hello", status=7)
    assert done.stderr.startswith("hello")
    assert json.loads(done.stdout)["points"][0]["reason"] == "it exited with status 7"
    assert cli("watch", "echo a b | wc -w").stdout.startswith("2\n")
    assert "signal 9" in cli("watch", "kill -9 $$", status=137).stdout
    assert "cannot run" in cli("watch", "--", "no-such-program", status=127).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_signals_are_passed_on(cli, number, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    code = f"""
import signal
signal.signal({number}, lambda *_: sys.exit(42))
open("ready", "w").close()
time.sleep(60)
"""
    process = cli.start("watch", "--json", *job(code))
    until((tmp_path / "ready").exists)
    process.send_signal(number)
    assert json.loads(process.communicate(timeout=60)[0])["points"]
    assert process.returncode == 42
    assert list(tmp_path.iterdir()) == [tmp_path / "ready"]


def test_a_breach_fires_once_and_recovers_in_every_outlet(cli):
    code = """
held = b"x" * (300 << 20)
until(lambda: lines("log") == 1)
time.sleep(0.3)
del held
until(lambda: lines("log") == 2)
"""
    handlers = ["--on-alert", "exit 1", "--on-alert", 'cat >>fed; echo "$TARE_ALERT_STATE" >>told']
    options = ["-i", "20ms", "-a", "memory > 100MiB", "--alert-log", "log", *handlers]
    done = cli("watch", "--json", *options, *job(code))

    log = (cli.folder / "log").read_text()
    alerts = [json.loads(line) for line in log.splitlines()]
    assert [alert["metadata"]["state"] for alert in alerts] == ["firing", "recovered"]
    assert (alerts[0]["metric_name"], alerts[0]["threshold"]) == ("memory", 100 * MIB)
    assert (cli.folder / "fed").read_text() == log
    assert (cli.folder / "told").read_text() == "firing\nrecovered\n"
    point = json.loads(done.stdout)["points"][0]
    assert [event["message"] for event in point["events"]] == [each["message"] for each in alerts]
    assert alerts[0]["message"] in done.stderr
    assert "a handler failed on 2 alerts" in done.stderr
    assert point["metrics"]["peak_processes"]["value"] == 1


def test_fed_metrics_have_limits_and_reach_prometheus_as_text(cli):
    name = 'a"b\\c\nd} 1'
    options = ["-n", name, "--metric", "queue:B", "-a", "throughput < 100", "--prometheus", "out"]
    run = cli.json(
        "watch", *options, *job("feed('throughput 200 queue=7\\n' + 'throughput 20\\n' * 2)")
    )

    assert values(run["points"][0])["throughput"] == pytest.approx(80)
    assert run["points"][0]["events"][0]["severity"] == "critical"
    families = text_string_to_metric_families((cli.folder / "out").read_text())
    samples = [sample for family in families for sample in family.samples]
    assert {sample.labels["name"] for sample in samples} == {name}
    found = {(each.name, each.labels.get("metric")): each.value for each in reversed(samples)}
    assert found["tare_fed", "queue"] == 7
    assert found["tare_alert_severity", "throughput"] == 4
    assert found["tare_alerts_total", None] == 1
    assert ("tare_gpu_memory_bytes", None) not in found


def test_memory_is_forecast_without_being_asked(cli):
    cli("watch", "--prometheus", "out", "--", "true")
    families = text_string_to_metric_families((cli.folder / "out").read_text())
    (rules,) = (each.samples for each in families if each.name == "tare_alert_severity")
    assert [(r.labels["metric"], r.labels["condition"]) for r in rules] == [("memory", "filling")]


def test_a_running_process_is_watched_until_it_ends_or_time_is_up(cli):
    code = "held = b'x' * (100 << 20); open('ready', 'w').close(); sys.stdin.read()"
    with subprocess.Popen(job(code)[1:], stdin=subprocess.PIPE, cwd=cli.folder) as process:
        until((cli.folder / "ready").exists)
        run = cli.json("watch", "--pid", process.pid, "-t", "300ms")
        assert 100 < values(run["points"][0])["peak_memory_bytes"] / MIB < 120
        watcher = cli.start("watch", "--pid", str(process.pid))
        assert watcher.stderr.readline().startswith("tare: 0:0")
    assert "memory_bytes" in watcher.communicate(timeout=60)[0]
    assert "no process" in cli("watch", "--pid", process.pid, status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-a", "memroy > 1"], "unknown metric 'memroy'"),
        (["-i", "1us"], "interval must be"),
        (["--alert-log", "no/folder"], "no/folder: cannot write"),
        (["--prometheus", "no/folder"], "no/folder"),
        (["--pid", "1"], "either a command"),
    ],
)
def test_a_mistake_is_found_before_the_job_starts(cli, options, message):
    assert message in cli("watch", *options, "--", "touch", "ran", status=2).stderr
    assert not (cli.folder / "ran").exists()


def test_gpus_are_found_through_the_versioned_library_alone(cli, build):
    (cli.folder / "libnvidia-ml.so.1").symlink_to(build / "tests/doubles/libnvidia-ml.so.1")
    (cli.folder / "libnvidia-ml.so").write_text("a stub")
    variables = {**os.environ, "LD_LIBRARY_PATH": cli.folder, "CUDA_VISIBLE_DEVICES": "1"}
    assert (
        values(cli.json("watch", "--", "sleep", "0.3", env=variables)["points"][0])["gpu_power"]
        == 201
    )

    variables["FAKE_NVML_FAIL"] = "Init:9"
    done = cli("watch", "--json", "-a", "gpu_memory > 90%", "--", "sleep", "0.3", env=variables)
    assert "Driver Not Loaded" in json.loads(done.stdout)["points"][0]["unavailable"]["gpu_power"]
    assert "the rule on gpu_memory cannot fire" in done.stderr


def test_the_dashboard_stays_below_the_jobs_output_and_ctrl_c_arrives_once(cli):
    code = """
import signal
presses = []
signal.signal(signal.SIGINT, lambda *_: presses.append(1))
feed("loss 0.25")
time.sleep(0.5)
for line in range(30):
    print("line", line)
until(lambda: presses)
time.sleep(0.5)
sys.exit(len(presses))
"""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 16, 100, 0, 0))
    words = ["setsid", "--ctty", cli.path, "watch", "--json", "-n", "job", *job(code)]
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL}
    process = subprocess.Popen(words, cwd=cli.folder, env=os.environ | {"TERM": "xterm"}, **streams)
    os.close(theirs)
    screen = pyte.Screen(100, 16)
    stream = pyte.ByteStream(screen)

    def rows():
        return [row.rstrip() for row in screen.display if row.strip()]

    while "line 29" not in rows() or not rows()[-1].startswith("loss"):
        stream.feed(os.read(ours, 4096))
    assert [row.split()[0] for row in rows()[-5:]] == ["line", "──", "cpu", "memory", "loss"]
    assert set(rows()[-2]) & set("▁▂▃▄▅▆▇█")

    os.write(ours, b"\x03")
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            stream.feed(chunk)
    assert process.wait(timeout=60) == 1
    assert not any("── tare" in row for row in rows())
    assert screen.margins in (None, (0, 15))


def test_a_short_command_uses_no_more_cpu_time_than_time(cli):
    for _ in range(20):
        metrics = cli.json("watch", "-q", "--", "true")["points"][0]["metrics"]
        assert metrics["cpu_time"]["value"] <= metrics["time"]["value"] + 1e-3


CROWD = """
for index in range(3):
    if os.fork() == 0:
        kept = b"x" * (60 << 20 if index == 0 else 0)
        began = time.monotonic()
        while time.process_time() < 0.4 or time.monotonic() < began + 2:
            pass
        os._exit(0)
for _ in range(3):
    os.wait()
"""


@pytest.mark.usefixtures("_one_core")
def test_each_process_is_listed_and_a_job_short_of_cores_is_told(cli):
    run = cli.json("watch", "-o", "out.json", *job(CROWD))
    *workers, parent = run["metadata"]["processes"]
    assert len(workers) == 3
    assert all(each["cpu_seconds"] > parent["cpu_seconds"] for each in workers)
    assert sum(each["peak_rss_bytes"] > 60 * MIB for each in workers) == 1
    found = values(run["points"][0])
    assert found["cpu_wait_time"] > found["cpu_time"]
    assert any("starved of CPU" in each for each in run["points"][0]["warnings"])
    assert all(str(each["pid"]) in cli("show", "out.json").stdout for each in workers)


def test_a_job_that_sleeps_is_not_starved(cli):
    run = cli.json("watch", *job("time.sleep(1.2)"))
    assert "starved" not in json.dumps(run)
    assert values(run["points"][0])["cpu_wait_time"] < 0.2
