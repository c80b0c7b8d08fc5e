"""What follows for a model from this machine. See docs/observe/machine.md."""

import math
import sys
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from tare import _native
from tare._record import Record
from tare.core._run import Run, run_from_json, run_to_json
from tare.profiling._batch_search import BatchSearch, find_batch_size
from tare.profiling._waiting import jax_has_started


@dataclass(frozen=True, kw_only=True)
class HardwareConfig(Record):
    platform: str  # "cpu", "gpu_modern", "gpu_legacy" or "tpu"
    precision: str
    tile_size: int
    critical_batch_size: int | None  # below it, a linear layer waits for its weights
    memory_layout: str = "row_major"
    use_vmem_optimization: bool = False
    device: str = ""
    basis: dict[str, str] = field(default_factory=dict)  # measured, derived or unknown, and how


@dataclass(frozen=True, kw_only=True)
class Padding(Record):
    shape: tuple[int, ...]
    padded: tuple[int, ...]
    growth: float  # how many times as many elements there are


def measure_machine(max_time: float | None = None) -> Run:
    """What `tare machine` measures. It keeps every CPU busy, by default for 3 seconds."""
    return run_from_json(_native.measure_machine(max_time or 0))


class AdaptiveOperation:
    """Advice for `device`: "cpu", "cuda:N" or "tpu", and by default the best that there is.

    A CPU is measured once in a process, in a fraction of a second, unless `machine` is a Run of
    `measure_machine` or of `tare machine`.
    """

    def __init__(self, device: str | None = None, *, machine: Run | None = None) -> None:
        if device is None and jax_has_started() and sys.modules["jax"].default_backend() == "tpu":
            device = "tpu"
        self.config = _advise(device, run_to_json(machine)) if machine else _advise(device)

    def optimize_shapes(
        self, *shapes: Sequence[int], max_growth: float | None = None
    ) -> list[tuple[int, ...]]:
        """The padded shapes of `pad_shapes`, without their cost."""
        return [each.padded for each in self.pad_shapes(*shapes, max_growth=max_growth)]

    def pad_shapes(self, *shapes: Sequence[int], max_growth: float | None = None) -> list[Padding]:
        """Rounds the last two sides of each shape up to the tile size.

        A side is left alone if the elements would grow by more than the factor `max_growth`.
        """
        return [_pad(tuple(shape), self.config.tile_size, max_growth or 0) for shape in shapes]

    def find_batch_size(
        self,
        step: Callable[[Any], object],
        make_batch: Callable[[int], Any] | None = None,
        **options: Any,
    ) -> BatchSearch:
        """As `tare.profiling.find_batch_size`."""
        return find_batch_size(step, make_batch, **options)


@cache
def _advise(device: str | None, *machine: str) -> HardwareConfig:
    device, platform, precision, tile_size, batch_size, basis = _native.advise(device, *machine)
    return HardwareConfig(
        platform=platform,
        precision=precision,
        tile_size=tile_size,
        critical_batch_size=None if math.isnan(batch_size) else int(batch_size),
        use_vmem_optimization=platform == "tpu",
        device=device,
        basis=basis,
    )


def _pad(shape: tuple[int, ...], tile_size: int, max_growth: float) -> Padding:
    if any(side < 0 for side in shape):
        raise ValueError(f"{shape} has a negative side")
    sides = bytearray(array("Q", shape))
    growth = _native.pad_shape(sides, tile_size, max_growth)
    return Padding(shape=shape, padded=tuple(array("Q", sides)), growth=growth)
