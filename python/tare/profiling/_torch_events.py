"""PyTorch's own events as a clock, for its ROCm build, whose "cuda" has no NVIDIA driver."""

import sys
from typing import Any

from tare import _native

_LAST_DEFAULT_STREAM = 1  # of the handles that stand for it


def is_rocm() -> bool:
    return bool(getattr(getattr(sys.modules.get("torch"), "version", None), "hip", None))


def clock_for(device: str) -> "_native._Device":
    """What the extension opens for a name from `device_name`."""
    if not (device.startswith("cuda") and is_rocm()):
        return device
    torch, index = sys.modules["torch"], int(device.partition(":")[2] or 0)
    if index >= (count := torch.cuda.device_count()):
        raise _native.UnavailableError(f"there is no cuda:{index}: ROCm sees {count} GPUs")
    facts = torch.cuda.get_device_properties(index)
    return device, facts.name, facts.L2_cache_size, TorchEvents(torch, index, facts.L2_cache_size)


class TorchEvents:
    """The callbacks of a tare_event_source."""

    def __init__(self, torch: Any, index: int, cache_bytes: int) -> None:
        self._torch, self._cuda, self._index = torch, torch.cuda, index
        self._cache_bytes = cache_bytes
        self._flush_buffer: Any = None

    def create(self) -> Any:
        return self._cuda.Event(enable_timing=True)

    def record(self, event: Any, handle: int) -> None:
        if self._cuda.is_current_stream_capturing():
            raise ValueError("a graph is being captured, so nothing runs: time its replay instead")
        event.record(self._stream(handle))

    def query(self, event: Any) -> bool:
        return bool(event.query())

    def wait(self, event: Any) -> None:
        if event is None:
            self._cuda.synchronize(self._index)
        else:
            event.synchronize()

    def elapsed(self, begin: Any, end: Any) -> float:
        return float(begin.elapsed_time(end)) / 1e3

    def flush_cache(self, handle: int) -> None:
        with self._cuda.stream(self._stream(handle)):
            if self._flush_buffer is None:
                self._flush_buffer = self._torch.empty(
                    self._cache_bytes, dtype=self._torch.uint8, device=f"cuda:{self._index}"
                )
            self._flush_buffer.zero_()

    def _stream(self, handle: int) -> Any:
        if handle <= _LAST_DEFAULT_STREAM:
            return self._cuda.default_stream(self._index)
        current = self._cuda.current_stream(self._index)
        if handle == current.cuda_stream:
            return current
        return self._cuda.ExternalStream(handle, self._index)
