from typing import TypeVar

from tare import _native
from tare._files import StrPath, write_atomically
from tare._text import Printable, quantity, table
from tare.core._run import Run, run_from_json
from tare.profiling import _streams
from tare.profiling._torch_events import clock_for

_Self = TypeVar("_Self", bound="Timer")


class Timer(Printable):
    """Named intervals, on the best clock that this machine has. See docs/measure/devices.md.

    `device` is "auto", "cpu", "cuda", "cuda:N", "opencl" or a torch.device. A stream is a PyTorch
    or CuPy object or a raw handle; the default is the framework's current one at each call. Only
    `stop` waits. Use a timer from one thread at a time.
    """

    def __init__(
        self,
        device: object = "auto",
        stream: object = None,
        *,
        max_pending: int | None = None,
        trace_length: int | None = None,
    ) -> None:
        if any(limit is not None and limit < 1 for limit in (max_pending, trace_length)):
            raise ValueError("max_pending and trace_length must be at least 1")
        self._own_stream = stream  # held, since the clock borrows its handle
        self._limits = max_pending or 0, trace_length or 0
        # A script may call set_device later, and opening the wrong GPU would take memory there.
        self._follows_torch = _streams.is_left_to_torch(device, stream)
        self._open("cpu" if self._follows_torch else _streams.device_name(device, stream))
        if self._follows_torch:
            self._device = "cuda"
        self._running = False
        self.elapsed: float | None = None
        """What the latest `stop` returned."""

    @property
    def device(self) -> str:
        """The clock in use, such as "cpu" or "cuda:0"."""
        return self._device

    def start(self: _Self, stream: object = None) -> _Self:
        """Forgets any earlier intervals."""
        if self._follows_torch and _native.timers_enabled():
            self._follow_torch(stream)
        handle = self._handle(stream)
        self._running, self.elapsed = False, None  # a start that fails forgets them too
        _native.start_timer(self._timer, handle)
        self._device = _native.timer_device(self._timer)
        self._running = True
        return self

    def checkpoint(self: _Self, name: str, stream: object = None) -> _Self:
        """Ends an interval that began at the previous mark. A name used again accumulates."""
        self._require_running("checkpoint")
        _native.checkpoint_timer(self._timer, name, self._handle(stream))
        return self

    def stop(self, final_interval: str | None = None, stream: object = None) -> float:
        """Waits for this timer's marks, not for the whole device. Returns seconds since `start`."""
        self._require_running("stop")
        self.elapsed = _native.stop_timer(self._timer, final_interval, self._handle(stream))
        self._running = False
        if self._follows_torch and stream is None:
            _streams.warn_of_other_devices(self._device, depth=1)
        return self.elapsed

    @property
    def intervals(self) -> dict[str, float]:
        """After `stop`: seconds by name, in the order of first use."""
        return {name: seconds for name, seconds, _ in _native.timer_intervals(self._timer)}

    def export_trace(self, filepath: StrPath) -> None:
        """Writes the latest intervals as a trace that Perfetto opens."""
        self._require_stopped("export_trace")
        write_atomically(filepath, _native.timer_to_trace(self._timer))

    def to_run(self, name: str = "timer") -> Run:
        """One Point, with the total as `time` and each name's as `time/NAME`."""
        self._require_stopped("to_run")
        return run_from_json(_native.timer_to_run(self._timer, name))

    def __enter__(self: _Self) -> _Self:
        return self.start()

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if self._running:
                self.stop()
        except (RuntimeError, ValueError):
            if error_type is None:  # otherwise the block's own error says more
                raise

    def __str__(self) -> str:
        if not self.elapsed:
            state = "running" if self._running else "no results"
            state = "switched off" if self.elapsed == 0 or not _native.timers_enabled() else state
            return f"{type(self).__name__} on {self.device}: {state}"
        rows = [
            (name, quantity(seconds, "s"), f"{seconds / self.elapsed:.1%}", str(count))
            for name, seconds, count in _native.timer_intervals(self._timer)
        ]
        total = ("total", quantity(self.elapsed, "s"), "", "")
        return table([(f"on {self.device}", "time", "share", "count"), *rows, total])

    def _open(self, device: str) -> None:
        handle = _streams.handle_of(self._own_stream)
        self._timer = _native.open_timer(clock_for(device), handle, *self._limits)
        self._device = _native.timer_device(self._timer)

    def _follow_torch(self, stream: object) -> None:
        device = _streams.device_name("cuda", stream)
        if device != _native.timer_device(self._timer):
            self._open(device)

    def _require_running(self, call: str) -> None:
        if not self._running and _native.timers_enabled():
            when = "before start()" if self.elapsed is None else "after stop(): start() it again"
            raise RuntimeError(f"{call}() was called {when}")

    def _require_stopped(self, call: str) -> None:
        if self._running and _native.timers_enabled():
            raise RuntimeError(f"{call}() was called while the timer is running: stop() it first")

    def _handle(self, stream: object) -> int | None:
        if not _native.timers_enabled():
            return None
        if stream is None and self._own_stream is None:
            return _streams.current_stream(self._device)
        _streams.check_owner(stream, self._device)
        handle = _streams.handle_of(stream)
        # To libtare 0 means the timer's own stream, so CUDA's default goes by its other handle.
        return 1 if handle == 0 and self._device.startswith("cuda") else handle


class CudaEventTimer(Timer):
    """A Timer on CUDA events. Without a GPU it raises UnavailableError, which says why."""

    def __init__(
        self,
        device: object = "cuda",
        stream: object = None,
        *,
        max_pending: int | None = None,
        trace_length: int | None = None,
    ) -> None:
        if not _streams.device_name(device, stream).startswith("cuda"):
            raise ValueError(f"{device!r} is not a CUDA device: use Timer")
        super().__init__(device, stream, max_pending=max_pending, trace_length=trace_length)
