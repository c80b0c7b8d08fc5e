"""A ROCm build of PyTorch, as a double whose device runs on a clock that only work advances."""

import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import pytest
from tare import Timer, UnavailableError, compare_calls, time_calls


class Rocm:
    """What tare calls of torch.cuda."""

    now_ms, broken = 0.0, False

    def __init__(self):
        self.recorded_in = []
        self.is_initialized, self.is_current_stream_capturing = lambda: True, lambda: False
        self.device_count, self.current_device = lambda: 1, lambda: 0
        self.synchronize, self.stream = lambda _: None, nullcontext
        self.default_stream = self.current_stream = lambda _: SimpleNamespace(cuda_stream=0)
        self.ExternalStream = lambda handle, _: SimpleNamespace(cuda_stream=handle)
        self.get_device_properties = lambda _: SimpleNamespace(name="MI300X", L2_cache_size=64)
        self.Event = self.new_event

    def work(self, milliseconds):
        self.now_ms += milliseconds

    def new_event(self, enable_timing):
        def record(stream):
            if self.broken:
                raise RuntimeError("HIP error: an illegal memory access")
            self.recorded_in.append(stream.cuda_stream)
            event.at_ms = self.now_ms

        event = SimpleNamespace(record=record, query=lambda: True, synchronize=lambda: None)
        event.elapsed_time = lambda end: end.at_ms - event.at_ms
        return event


@pytest.fixture
def rocm(monkeypatch):
    cuda = Rocm()
    cuda.buffer = mock.Mock(zero_=mock.Mock(side_effect=lambda: cuda.work(50)))
    torch = SimpleNamespace(cuda=cuda, version=SimpleNamespace(hip="6.4"), uint8=None, Tensor=Rocm)
    torch.empty = lambda *_, **__: cuda.buffer
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "torch.cuda", cuda)
    return cuda


def test_a_timer_marks_pytorchs_streams(rocm):
    timer = Timer().start()
    rocm.work(3)
    timer.checkpoint("a", stream=0xBEEF)
    rocm.work(4)
    assert timer.stop("b") == pytest.approx(0.007)
    assert timer.intervals == pytest.approx({"a": 0.003, "b": 0.004})
    assert rocm.recorded_in == [0, 0xBEEF, 0]
    assert (timer.device, timer.to_run().points[0].conditions["device"]) == ("cuda:0", "MI300X")


def test_calls_are_timed_cold_without_the_flush(rocm):
    assert time_calls(lambda: rocm.work(2), device="auto").median_sec == pytest.approx(0.002)
    assert rocm.buffer.zero_.call_count >= 10
    found = compare_calls(lambda: rocm.work(2), lambda: rocm.work(3), device="cuda", rounds=8)
    assert found.verdict == "worse"


def test_a_launch_gate_is_left_out_with_a_warning(rocm):
    timing = time_calls(lambda: rocm.work(2), device="cuda", launch_gate=True)
    assert any("gate" in warning for warning in timing.to_run().points[0].warnings)


def test_pytorchs_own_error_reaches_the_caller(rocm):
    rocm.broken = True
    with pytest.raises(RuntimeError, match="HIP error"):
        Timer().start()
    with pytest.raises(RuntimeError, match="HIP error"):
        time_calls(list, device="cuda")
    with pytest.raises(UnavailableError, match="no cuda:1: ROCm sees 1"):
        Timer("cuda:1")
