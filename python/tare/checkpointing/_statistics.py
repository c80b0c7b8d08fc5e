import math
import struct
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from tare import _native
from tare._text import Printable
from tare.core._run import Run, run_from_json
from tare.profiling._calls import _require_at_least

_Number = TypeVar("_Number", int, float)
FORWARD, BACKWARD, RECOMPUTE = range(3)


class _Field(Generic[_Number]):
    """A member of tare_checkpoint_statistics, which an executor updates in place."""

    def __init__(self, position: int, kind: type[_Number]) -> None:
        self._offset, self._format = 8 * position, "Q" if kind is int else "d"

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, statistics: Any, owner: type) -> _Number:
        source = _native.new_checkpoint_statistics() if statistics is None else statistics._struct
        value: _Number = struct.unpack_from(self._format, source, self._offset)[0]
        return value

    def __set__(self, statistics: Any, value: _Number) -> None:
        if value < 0 or value >= 2**64 or (self._format == "Q" and value % 1 != 0):
            raise ValueError(f"{self._name} cannot be {value}")
        number = int(value) if self._format == "Q" else value
        struct.pack_into(self._format, statistics._struct, self._offset, number)


class CheckpointStatistics(Printable):
    """What checkpointing cost and saved. A pass is through one layer.

    Any thread may call the `record_` methods. A time is NaN once a part of it was not given.
    """

    forward_passes = _Field(1, int)  # without the repeats
    backward_passes = _Field(2, int)
    recompute_count = _Field(3, int)
    memory_saved_bytes = _Field(4, int)  # the latest step's store-all peak, less its own
    additional_compute_time_us = _Field(5, float)  # of the repeats
    active_checkpoints = _Field(6, int)  # outputs being kept to recompute from
    compute_time_us = _Field(7, float)  # of the other passes
    peak_bytes = _Field(8, int)  # of the latest step

    def __init__(self, **fields: float) -> None:
        self._numbers = _native.new_checkpoint_statistics()
        self._late: deque[tuple[int, Callable[[], float | None]]] = deque()
        for name, value in fields.items():
            if name not in _FIELDS:
                raise TypeError(f"{name!r} is not one of {', '.join(_FIELDS)}")
            setattr(self, name, value)

    def avg_recomputations(self) -> float:
        """Repeats per backward pass."""
        return _native.checkpoint_ratios(self._struct)["average"]

    def memory_saved_mb(self) -> float:
        """In units of 2^20 bytes."""
        return _native.checkpoint_ratios(self._struct)["saved"]

    def compute_overhead_percent(self) -> float:
        """Repeats per 100 forward passes: a ratio of counts."""
        return _native.checkpoint_ratios(self._struct)["count"]

    def time_overhead_percent(self) -> float | None:
        """The measured time of the repeats, per 100 of the other passes'."""
        percent = _native.checkpoint_ratios(self._struct)["time"]
        return None if math.isnan(percent) else percent

    def record_forward(self, seconds: float | None = None, *, count: int = 1) -> None:
        self._record(FORWARD, seconds, count)

    def record_backward(self, seconds: float | None = None, *, count: int = 1) -> None:
        self._record(BACKWARD, seconds, count)

    def record_recompute(self, seconds: float | None = None, *, count: int = 1) -> None:
        self._record(RECOMPUTE, seconds, count)

    def record_memory(self, store_all_bytes: int, peak_bytes: int) -> None:
        _require_at_least(0, store_all_bytes=store_all_bytes, peak_bytes=peak_bytes)
        _native.record_memory(self._struct, store_all_bytes, peak_bytes)

    def record_kept(self, change: int = 1) -> None:
        """Negative for checkpoints released."""
        _native.record_kept(self._struct, change)

    def reset(self) -> None:
        """Zeroes all but `active_checkpoints`, which are still there."""
        self._late.clear()
        for name in _FIELDS:
            if name != "active_checkpoints":
                setattr(self, name, 0)

    def copy(self) -> "CheckpointStatistics":
        return CheckpointStatistics(**self.to_dict())

    def to_dict(self) -> dict[str, float]:
        moment = CheckpointStatistics()
        moment._numbers = self._struct.copy()
        return {name: getattr(moment, name) for name in _FIELDS}

    def to_run(self, name: str = "checkpointing") -> Run:
        return run_from_json(_native.checkpoint_statistics_to_run(self._struct, name))

    def __getstate__(self) -> dict[str, float]:
        return self.to_dict()

    def __setstate__(self, state: dict[str, float]) -> None:
        vars(self).update(vars(CheckpointStatistics(**state)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CheckpointStatistics) and self._struct == other._struct

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value}" for name, value in self.to_dict().items())
        return f"CheckpointStatistics({fields})"

    def __str__(self) -> str:
        return _native.report_checkpoint_statistics(self._struct).rstrip()

    @property
    def _struct(self) -> bytearray:
        """With the times that a GPU has delivered by now."""
        while self._late:
            try:
                kind, read = self._late.popleft()
            except IndexError:  # another thread took it
                break
            if (seconds := read()) is None:
                self._late.appendleft((kind, read))
                break
            _native.record_passes(self._numbers, kind, 0, seconds)
        return self._numbers

    def _record_later(self, kind: int, read: Callable[[], float | None]) -> None:
        self._late.append((kind, read))

    def _record(self, kind: int, seconds: float | None, count: int) -> None:
        _require_at_least(0, count=count)
        _native.record_passes(self._struct, kind, count, math.nan if seconds is None else seconds)


_FIELDS = [name for name, each in vars(CheckpointStatistics).items() if isinstance(each, _Field)]
