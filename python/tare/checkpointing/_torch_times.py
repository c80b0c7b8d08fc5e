"""Timing parts of a step without making the host wait for a GPU."""

import math
import time
from functools import partial
from typing import Any

import torch

from tare.checkpointing._statistics import CheckpointStatistics


def mark(device: Any) -> Any:
    """A time, or an event in the current stream. What a CUDA graph captures does not run now."""
    if device.type != "cuda":
        return time.perf_counter()
    if torch.cuda.is_current_stream_capturing():
        return math.nan
    event = torch.cuda.Event(enable_timing=True)
    event.record(torch.cuda.current_stream(device))
    return event


def seconds_between(begin: Any, end: Any) -> float | None:
    """None until the device has reached both marks."""
    if isinstance(begin, float) or isinstance(end, float):
        return end - begin if type(begin) is type(end) else math.nan
    if torch.cuda.is_current_stream_capturing() or not (begin.query() and end.query()):
        return None
    return max(0.0, 1e-3 * float(begin.elapsed_time(end)))


class StepTimes:
    """Charges the time from one switch to the next to a kind of pass."""

    def __init__(self, statistics: CheckpointStatistics, device: Any) -> None:
        self._statistics, self._device = statistics, device
        self._kind: int | None = None
        self._since: Any = None

    def switch(self, kind: int | None) -> None:
        if kind == self._kind:
            return
        now = mark(self._device)
        if self._kind is not None:
            self._statistics._record_later(self._kind, partial(seconds_between, self._since, now))
        self._kind, self._since = kind, now


def after_backward(callback: Any) -> None:
    torch.autograd.Variable._execution_engine.queue_callback(callback)
