"""The interval timer on the host. Its CUDA side is in cuda_cases.py, which this file runs."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest
import tare
from tare import Run, Timer, compare_calls, time_calls
from tare.profiling import CudaEventTimer


@pytest.fixture
def python(build):
    """Runs Python on the double of the CUDA driver, which hides any real one."""

    def python(*arguments, **variables):
        path = f"{(build / 'tests/doubles').resolve()}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        environment = os.environ | {"LD_LIBRARY_PATH": path.rstrip(":"), **variables}
        done = subprocess.run(
            [sys.executable, *arguments],
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return python


@pytest.fixture
def stopped():
    timer = Timer("cpu")
    assert timer.start() is timer
    for name in ("load", "decode", "load"):
        time.sleep(0.01)
        assert timer.checkpoint(name) is timer
    time.sleep(0.01)
    timer.stop("compute")
    return timer


@pytest.mark.parametrize("cases", ["cuda_cases.py", "nvml_cases.py"])
def test_on_the_doubles(python, cases):
    python("-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).with_name(cases))


def test_names_accumulate_in_the_order_of_first_use(stopped):
    assert list(stopped.intervals) == ["load", "decode", "compute"]
    assert stopped.intervals["load"] > 0.0199
    assert min(stopped.intervals.values()) > 0.0099
    assert sum(stopped.intervals.values()) == pytest.approx(stopped.elapsed)
    rows = [line.split() for line in str(stopped).splitlines()]
    assert (rows[0][:2], rows[1][0], rows[1][-1]) == (["on", "cpu"], "load", "2")


def test_an_unnamed_tail_counts_only_in_the_total_and_start_forgets(stopped):
    began = time.perf_counter()
    stopped.start().checkpoint("only")
    time.sleep(0.01)
    seconds = stopped.stop()
    assert list(stopped.intervals) == ["only"]
    assert stopped.intervals["only"] + 0.0099 < seconds < (time.perf_counter() - began) * 1.01


def test_it_is_a_context_manager():
    with Timer("cpu") as timer:
        time.sleep(0.01)
    assert timer.elapsed > 0.0099
    with timer:
        seconds = timer.stop("early")
    assert timer.intervals == {"early": seconds}
    with pytest.raises(ZeroDivisionError), timer:
        timer.checkpoint("before").checkpoint(str(1 / 0))
    assert list(timer.intervals) == ["before"]


def test_the_trace_has_the_latest_intervals_end_to_end(tmp_path):
    names = ["dropped", 'a "b"\n', "é", "last"]
    with Timer("cpu", trace_length=3) as timer:
        for name in names:
            time.sleep(0.002)
            timer.checkpoint(name)
    timer.export_trace(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    slices = [event for event in events if event["ph"] == "X"]
    assert [each["name"] for each in slices] == names[1:]
    assert slices[0]["dur"] == pytest.approx(timer.intervals[names[1]] * 1e6, abs=0.01)
    assert slices[1]["ts"] == pytest.approx(slices[0]["ts"] + slices[0]["dur"], abs=0.01)


def test_its_run_records_the_machine_and_reads_back(stopped, tmp_path):
    stopped.to_run("step").save(tmp_path / "run.json")
    run = Run.load(tmp_path / "run.json")
    (point,) = run.points
    assert run.environment["kernel"].endswith(os.uname().release)
    assert (point.name, point.metrics["time"].value) == ("step", stopped.elapsed)
    assert point.metrics["time/load"].value == stopped.intervals["load"]
    assert (point.metrics["time/load"].n, run.metric_defs["time/load"].unit) == (2, "s")


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_memory_is_bounded_over_a_million_checkpoints(python, device):
    code = f"""if True:
        import tare
        def resident_bytes():
            return int(open("/proc/self/statm").read().split()[1]) * 4096
        timer = tare.Timer({device!r}).start()
        for count in (50_000, 950_000):
            before = resident_bytes()
            for index in range(count):
                timer.checkpoint(f"part {{index % 4}}")
        timer.stop()
        print(resident_bytes() - before, timer.to_run().points[0].metrics["time/part 3"].n)
    """
    growth, count = map(int, python("-c", code).split())
    assert growth < 2 << 20  # two bytes a checkpoint
    assert count == 250_000


def test_misuse_is_a_clear_error(tmp_path):
    timer = Timer("cpu")
    for call in (timer.stop, lambda: timer.checkpoint("a")):
        with pytest.raises(RuntimeError, match="before start"):
            call()
    timer.start()
    for call in (timer.to_run, lambda: timer.export_trace(tmp_path / "trace.json")):
        with pytest.raises(RuntimeError, match="is running"):
            call()
    with pytest.raises(TypeError, match="a str is not a stream"):
        timer.checkpoint("a", "b")
    timer.stop()
    with pytest.raises(RuntimeError, match="after stop"):
        timer.stop()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Timer("tpu"), "'tpu' is not a device"),
        (lambda: Timer("cpu", max_pending=0), "at least 1"),
        (lambda: CudaEventTimer("cpu"), "use Timer"),
        (lambda: time_calls(list, stream=0), "needs its device"),
        (lambda: time_calls(list, device="cpu", cache="cold"), "clock of a device"),
    ],
)
def test_bad_options_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_cpu_as_a_device_changes_nothing():
    assert compare_calls(list, dict, rounds=2, device="cpu").calls_per_arm == 3


def test_without_a_gpu_one_says_why_and_the_others_use_the_host(python):
    code = """if True:
        import tare
        try:
            tare.profiling.CudaEventTimer()
        except tare.UnavailableError as error:
            print(error)
        class Array:
            def block_until_ready(self):
                print("awaited")
        print(tare.Timer().device)
        tare.time_calls(Array, device="auto", iterations=1, warmup=0)
    """
    why, device, awaited, *_ = python("-c", code, FAKE_CUDA_INIT_ERROR="100").splitlines()
    assert why.startswith("CUDA is unavailable: ")
    assert "error 100" in why
    assert (device, awaited) == ("cpu", "awaited")


def test_the_environment_switches_timers_off_before_any_driver_loads(python):
    code = """if True:
        import tare
        timer = tare.profiling.CudaEventTimer()
        print(tare.runtime.cuda_event_timers, timer.start().checkpoint("a").stop("b"))
        print(timer.intervals, "libcuda" in open("/proc/self/maps").read())
    """
    assert python("-c", code, TARE_TIMERS="0").split() == ["False", "0.0", "{}", "False"]


def assert_switched_off():
    assert tare.runtime.cuda_event_timers is False
    timer = CudaEventTimer()
    assert timer.checkpoint("before start").stop() == 0.0
    with timer:
        timer.checkpoint("a", stream="never looked at")
    assert (timer.elapsed, timer.intervals) == (0.0, {})
    assert str(timer).endswith("switched off")
    assert timer.to_run().points[0].reason == "timers were switched off"


@pytest.mark.parametrize("target", ["by name", "by object"])
def test_the_switch_can_be_patched(target, monkeypatch):
    path = "tare.runtime.cuda_event_timers"
    where = (path,) if target == "by name" else (tare.runtime, "cuda_event_timers")
    with monkeypatch.context() as patch:
        patch.setattr(*where, False)
        assert_switched_off()
    assert Timer("cpu").start().stop() > 0
    with (mock.patch if target == "by name" else mock.patch.object)(*where, False):
        assert_switched_off()
    assert Timer("cpu").start().stop() > 0


def test_a_timer_that_missed_a_mark_gives_no_partial_results():
    timer = Timer("cpu").start().checkpoint("a")
    with mock.patch("tare.runtime.cuda_event_timers", False):
        timer.checkpoint("b")
    assert (timer.stop("c"), timer.intervals) == (0.0, {})
    assert timer.start().stop("d") == timer.intervals["d"] > 0
