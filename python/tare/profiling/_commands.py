"""Comparing commands, as `tare compare` does."""

import math
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tare import _native
from tare._files import StrPath
from tare.core._run import DIRECTIONS, Run, run_from_json

Command = str | Sequence[StrPath]


@dataclass(frozen=True)
class CommandMetric:
    """A number that each run prints, or writes to `file`. It is the first group of `pattern`."""

    name: str
    better: Literal["higher", "lower"]
    pattern: str  # a POSIX extended regular expression, which may also use \d
    file: StrPath | None = None


def compare_commands(
    baseline: Command,
    *candidates: Command,
    names: Sequence[str] | None = None,
    together: bool = False,
    fail_above: float | Mapping[str, float] | None = None,
    metrics: Iterable[CommandMetric] = (),
    rounds: int | None = None,
    warmup: int | None = None,
    max_time: float | None = None,
    margin: float | None = None,
    confidence: float | None = None,
    prepare: str | None = None,
    cwd: StrPath | None = None,
    timeout: float | None = None,
    explain: bool = False,
) -> Run:
    """Each command is a line, or a list of words. The Run's first comparison is of `time`.

    With `together` they run at the same time, in short slices: see docs/measure/together.md.
    `fail_above` gates the time, or each metric that it names, and sets the comparisons' `gate`.
    With `explain`, the Run's `attribution` has the functions that differ.
    """
    lines = [_line_of(each) for each in (baseline, *candidates)]
    if names is not None and len(names) != len(lines):
        raise ValueError(f"there are {len(names)} names for {len(lines)} commands")
    if (rounds is not None and rounds < 1) or (warmup is not None and warmup < 0):
        raise ValueError("rounds must be at least 1, and warmup at least 0")
    gates = dict(fail_above) if isinstance(fail_above, Mapping) else {}
    time_gate = gates.pop("time", None) if isinstance(fail_above, Mapping) else fail_above
    asked = [_describe(each, gates.pop(each.name, math.nan)) for each in metrics]
    asked += [(name, None, None, 0, limit) for name, limit in gates.items()]

    return run_from_json(
        _native.compare_commands(
            tuple(zip(names or lines, lines, strict=True)),
            tuple(asked),
            together=together,
            fail_above=math.nan if time_gate is None else time_gate,
            rounds=rounds or 0,
            warmup=0 if warmup is None else warmup or -1,
            max_time=max_time or 0,
            margin=margin or 0,
            confidence=confidence or 0,
            prepare=prepare,
            directory=None if cwd is None else os.fspath(cwd),
            timeout=timeout or 0,
            explain=explain,
        )
    )


def _line_of(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(os.fspath(each) for each in command)


def _describe(
    metric: CommandMetric, limit: float
) -> tuple[str, str | None, str | None, int, float]:
    file = None if metric.file is None else os.fspath(metric.file)
    direction = DIRECTIONS.index(metric.better) if metric.better in DIRECTIONS else 0
    return metric.name, metric.pattern, file, direction, limit
