"""Tests that need the double of the CUDA driver, so test_timer.py runs them in another process.

Work queued in a paused stream runs back to back once it is resumed, which makes times exact.
"""

import ctypes
import gc
import signal
import sys
import threading
import time
import warnings
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import pytest
from tare import DeviceError, Timer, UnavailableError, compare_calls, time_calls
from tare.profiling import CudaEventTimer

driver = ctypes.CDLL("libcuda.so.1")
driver.fake_cuda_stream.restype = driver.fake_cuda_green_stream.restype = ctypes.c_void_p
driver.fake_cuda_capture.restype = ctypes.c_bool


class State(ctypes.Structure):
    """The leading fields of fake_cuda_state."""

    _fields_ = (
        ("l2_bytes", ctypes.c_int),
        ("memset_ns", ctypes.c_int64),
        ("fault", ctypes.c_uint),
        ("gate_error", ctypes.c_uint),
        ("event_limit", ctypes.c_long),
        ("live_events", ctypes.c_long),
        ("live_allocations", ctypes.c_long),
        ("context_users", ctypes.c_long),
        ("device_waits", ctypes.c_long),
        ("event_waits", ctypes.c_long),
    )


state = State.in_dll(driver, "fake_cuda")


def new_stream(device=0):
    return driver.fake_cuda_stream(device)


def queue(stream, milliseconds):
    driver.fake_cuda_queue(ctypes.c_void_p(stream), ctypes.c_int64(round(milliseconds * 1e6)))


@contextmanager
def paused(stream):
    driver.fake_cuda_pause(ctypes.c_void_p(stream))
    try:
        yield
    finally:
        driver.fake_cuda_resume(ctypes.c_void_p(stream))


def torch_stream(handle, device=0):
    return SimpleNamespace(cuda_stream=handle, device_index=device)


def cupy_stream(handle, device=0):
    return SimpleNamespace(ptr=handle, device_id=device)


def protocol_stream(handle):
    return SimpleNamespace(__cuda_stream__=lambda: (0, handle))


def use_torch(monkeypatch, current, device=0):
    cuda = SimpleNamespace(
        is_initialized=lambda: True,
        device_count=lambda: 1,
        current_device=lambda: device,
        current_stream=lambda _: torch_stream(current(), device),
    )
    monkeypatch.setitem(sys.modules, "torch.cuda", cuda)


def use_cupy(monkeypatch, current):
    cuda = SimpleNamespace(get_current_stream=lambda _: cupy_stream(current()))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))


def time_work(timer, handle, stream=None):
    """Only marks that are in the stream `handle` are 3 ms apart."""
    with paused(handle):
        timer.start(stream)
        queue(handle, 3)
        timer.checkpoint("work", stream)
    timer.stop(stream=stream)
    return timer.intervals["work"]


def test_marks_never_wait_and_intervals_are_the_devices():
    stream, waits = new_stream(), state.event_waits
    with CudaEventTimer(stream=stream) as timer, paused(stream):
        timer.start()
        for name, milliseconds in [("b", 2), ("a", 5), ("b", 1)]:
            queue(stream, milliseconds)
            timer.checkpoint(name)
        assert state.event_waits == waits
    assert list(timer.intervals) == ["b", "a"]
    assert timer.intervals == pytest.approx({"b": 0.003, "a": 0.005})
    assert timer.elapsed > 0.00799
    assert timer.to_run().points[0].conditions["device"] == "Test double 0"


def test_a_green_contexts_stream_is_timed_if_the_timer_is_made_with_it():
    green = driver.fake_cuda_green_stream(1)
    assert time_work(CudaEventTimer(stream=green), green) == pytest.approx(0.003)
    with pytest.raises(ValueError, match="give it as the stream when"):
        CudaEventTimer("cuda:1").start(green)


def test_a_stream_of_torch_accelerator_is_timed():
    handle = new_stream()
    stream = SimpleNamespace(native_handle=handle, device_index=0)
    assert time_work(CudaEventTimer(stream=stream), handle) == pytest.approx(0.003)


@pytest.fixture
def two_gpus(monkeypatch):
    """PyTorch, with a side stream as each device's current one."""
    streams = [torch_stream(new_stream(device), device) for device in (0, 1)]
    cuda = mock.Mock(current=0, in_use={0}, streams=streams)
    cuda.device_count.return_value = 2
    cuda.current_device = lambda: cuda.current
    cuda.current_stream = lambda device: streams[cuda.current if device is None else device]
    torch = SimpleNamespace(
        _C=SimpleNamespace(_cuda_hasPrimaryContext=lambda device: device in cuda.in_use),
        version=SimpleNamespace(hip=None),
        Tensor=mock.NonCallableMock,
    )
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "torch.cuda", cuda)
    return cuda


def test_a_timer_made_before_set_device_follows_it_and_leaves_the_first_gpu_alone(two_gpus):
    gc.collect()
    users = state.context_users
    timer = Timer()
    assert state.context_users == users
    two_gpus.current, two_gpus.in_use = 1, {1}
    assert time_work(timer, two_gpus.streams[1].cuda_stream) == pytest.approx(0.003)
    assert timer.device == "cuda:1"


def test_work_on_another_gpu_is_awaited_or_warned_of(two_gpus):
    two_gpus.in_use = {0, 1}
    time_calls(object, iterations=1, warmup=0)
    assert {call.args for call in two_gpus.synchronize.mock_calls} == {(0,), (1,)}
    with pytest.warns(UserWarning, match="also uses cuda:1"):
        Timer().start().stop()
    with pytest.warns(UserWarning, match="also uses cuda:1"):
        time_calls(object, device="cuda")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        Timer("cuda:0").start().stop()


def test_stop_does_not_wait_for_other_streams():
    busy, waits = new_stream(), state.device_waits
    with paused(busy):
        assert time_work(CudaEventTimer(), None) == pytest.approx(0.003)
    assert state.device_waits == waits


def test_stop_releases_the_gil_and_keeps_other_threads_out():
    stream = new_stream()
    timer = CudaEventTimer(stream=stream).start()
    stopper = threading.Thread(target=timer.stop)

    def read_until_refused():
        while not timer.intervals and stopper.is_alive():
            time.sleep(0.001)

    with paused(stream):
        stopper.start()
        with pytest.raises(RuntimeError, match="another thread is stopping"):
            read_until_refused()
    stopper.join()
    assert timer.elapsed > 0


def test_ctrl_c_ends_a_wait_for_a_device_that_never_answers():
    stream = new_stream()
    timer = CudaEventTimer(stream=stream).start()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)

    def stop_soon_interrupted():
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        timer.stop()

    with paused(stream), pytest.raises(KeyboardInterrupt):
        stop_soon_interrupted()
    signal.signal(signal.SIGALRM, previous)
    assert timer.intervals == {}
    assert time_work(timer, stream) == pytest.approx(0.003)


@pytest.mark.parametrize("wrap", [int, ctypes.c_void_p, torch_stream, cupy_stream, protocol_stream])
def test_every_form_of_stream(wrap):
    handle = new_stream()
    assert time_work(CudaEventTimer(), handle, wrap(handle)) == pytest.approx(0.003)
    timer = CudaEventTimer(stream=wrap(handle))
    assert time_work(timer, handle) == pytest.approx(0.003)
    assert time_work(timer, None, wrap(0)) == pytest.approx(0.003)


@pytest.mark.parametrize("use", [use_torch, use_cupy])
def test_the_default_is_the_frameworks_stream_of_the_moment(use, monkeypatch):
    streams = [0, new_stream(), new_stream()]
    use(monkeypatch, lambda: streams[-1])
    timer = Timer()
    assert time_calls(lambda: queue(streams[-1], 2), device="auto").median_sec > 0.00199
    while streams:
        assert time_work(timer, streams[-1]) == pytest.approx(0.003)
        streams.pop()


def test_the_device_comes_from_the_stream_or_the_framework(monkeypatch):
    assert Timer().device == "cuda:0"
    for stream in (new_stream(1), torch_stream(0, 1), cupy_stream(new_stream(1), 1)):
        assert CudaEventTimer(stream=stream).device == "cuda:1"
    assert CudaEventTimer(1).device == CudaEventTimer(SimpleNamespace(id=1)).device == "cuda:1"
    use_torch(monkeypatch, lambda: 0, device=1)
    assert CudaEventTimer().device == Timer().device == "cuda:1"
    with pytest.raises(UnavailableError, match="sees 2 devices"):
        CudaEventTimer("cuda:2")


@pytest.mark.parametrize("stream", [new_stream(1), torch_stream(0, 1)], ids=["own", "default"])
def test_another_devices_stream_is_refused(stream):
    timer = CudaEventTimer("cuda:0").start()
    for call in (
        lambda: CudaEventTimer("cuda:0", stream),
        lambda: timer.checkpoint("a", stream),
        lambda: timer.stop("a", stream),
        lambda: time_calls(list, device="cuda:0", stream=stream),
    ):
        with pytest.raises(ValueError, match="another device, cuda:1"):
            call()
    timer.stop("b")
    assert list(timer.intervals) == ["b"]


def test_graph_capture_is_refused_and_left_intact():
    stream = ctypes.c_void_p(new_stream())
    timer = CudaEventTimer(stream=stream).start()
    timer.stop("earlier")
    driver.fake_cuda_capture(stream, True)
    with pytest.raises(ValueError, match="graph is being captured"):
        timer.start()
    assert driver.fake_cuda_capture(stream, False)
    assert (timer.elapsed, timer.intervals) == (None, {})


def test_a_device_fault_is_raised_but_hides_no_other_error():
    def fail_within(timer, then):
        try:
            with timer:
                state.fault = 700
                then()
        finally:
            state.fault = 0

    with pytest.raises(DeviceError, match="ILLEGAL_ADDRESS"):
        fail_within(CudaEventTimer(), list)
    with pytest.raises(ZeroDivisionError):
        fail_within(CudaEventTimer(), lambda: 1 / 0)


def test_the_pool_is_reused_grows_to_its_cap_and_is_freed():
    stream, before = new_stream(), state.live_events
    timer = CudaEventTimer(stream=stream, max_pending=500).start()
    for _ in range(5000):
        timer.checkpoint("keeping up")
    assert state.live_events - before < 500
    with paused(stream):
        for _ in range(500):
            timer.checkpoint("behind")
        with pytest.raises(DeviceError, match="raise max_pending"):
            [timer.checkpoint("too far") for _ in range(10)]
    timer.stop()
    assert timer.to_run().points[0].metrics["time/behind"].n == 500
    timer = None
    assert state.live_events <= before


def test_a_timer_made_while_off_opens_its_device_once_on():
    with mock.patch("tare.runtime.cuda_event_timers", False):
        timer = Timer()
        assert timer.start().stop() == 0.0
    assert time_work(timer, None) == pytest.approx(0.003)
    assert timer.device == "cuda:0"


def test_calls_are_timed_and_compared_on_the_device():
    handle = new_stream(1)
    clock = {"device": "cuda", "stream": torch_stream(handle, 1), "launch_gate": True}
    timing = time_calls(lambda: queue(handle, 2), **clock)
    assert timing.samples_sec == pytest.approx([0.002] * 10, rel=1e-4)
    assert timing.to_run().points[0].conditions["cache"] == "cold"
    result = compare_calls(lambda: queue(handle, 2), lambda: queue(handle, 1), **clock)
    assert (result.verdict, result.ratio) == ("better", pytest.approx(0.5, rel=1e-3))


def test_device_0_is_a_device():
    result = compare_calls(lambda: queue(0, 2), lambda: queue(0, 2), rounds=2, device=0)
    assert result.calls_per_arm == 1  # as a cold cache needs
    assert min(result.baseline_samples_sec) > 0.00199


def test_mistakes_in_timing_calls_on_a_device():
    elsewhere = new_stream()
    assert "wrong stream" in str(time_calls(lambda: queue(elsewhere, 50), device="cuda"))
    with pytest.raises(ValueError, match="needs no sync"):
        time_calls(list, device="cuda", sync=print)
    with pytest.raises(ZeroDivisionError):
        time_calls(lambda: 1 / 0, device="cuda", launch_gate=True)
