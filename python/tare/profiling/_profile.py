"""Where a block of code spends its time."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Any, Literal, get_args

from tare import _native
from tare._files import StrPath, write_atomically
from tare._text import Printable
from tare.core._run import Run

Format = Literal["html", "folded", "speedscope", "json"]


@dataclass(frozen=True, kw_only=True)
class ProfiledFunction:
    name: str  # in brackets if it is no function, such as "[kernel]"
    kind: str  # "native", "python", "operator", "kernel" or "other"
    self_seconds: float
    total_seconds: float
    file: str | None = None
    line: int | None = None
    calls: int | None = None  # only a trace counts them
    busiest_line: int | None = None
    line_seconds: dict[int, float] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, kw_only=True)
class Advice:
    cause: str  # docs/measure/training.md and traces.md list them
    text: str
    most_gain: float  # the share of the time that it could save at most
    function: str | None = None
    file: str | None = None
    line: int | None = None


class Profile(Printable):
    """What `profile` gives. Its results are there once the `with` block has ended."""

    def __init__(self, name: str, rate: float, timer: bool) -> None:
        self._options = name, rate, timer
        self._profile: _native._Profile | None = None
        self._pid: int | None = None

    def __enter__(self) -> "Profile":
        if self._pid is not None:
            raise RuntimeError("a profile is taken once: make another")
        self._profiler, variables = _native.start_profiler(*self._options)
        self._pid = os.getpid()
        changes = dict(each.split("=", 1) for each in variables)
        self._replaced = {name: os.environ.get(name) for name in changes}
        os.environ.update(changes)
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if os.getpid() != self._pid:  # the child of a fork, whose samples go to its parent
            return
        for name, value in self._replaced.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        try:
            self._profile = _native.finish_profiler(self._profiler)
        finally:
            del self._profiler

    def _write(self, form: str) -> str:
        if self._profile is None:
            raise RuntimeError("the profile has no results until its `with` block has ended")
        return _native.write_profile(self._profile, form)

    @cached_property
    def _document(self) -> Any:
        return json.loads(self._write("json"))

    @cached_property
    def functions(self) -> tuple[ProfiledFunction, ...]:
        """By falling self time."""
        return tuple(map(_function_from, self._document["functions"]))

    @property
    def phases(self) -> dict[str, float] | None:
        """A training loop's seconds in "data", "forward", "backward", "optimizer" and "other"."""
        return dict(self._document["phases"]) if "phases" in self._document else None

    @property
    def advice(self) -> tuple[Advice, ...]:
        """On a training loop or a GPU, with the main cause first."""
        return tuple(Advice(**each) for each in self._document.get("advice", ()))

    def __getitem__(self, name: str) -> ProfiledFunction:
        """The function of that name with the most self time."""
        return {each.name: each for each in reversed(self.functions)}[name]

    def to_run(self) -> Run:
        """Has a Point for the whole, and one for each of the top functions."""
        return Run.from_dict(self._document)

    def save(self, filepath: StrPath, format: Format | None = None) -> None:
        """By default the name's ending decides: .html, .folded, .speedscope.json or .json."""
        forms = get_args(Format)
        endings = [each[1:] for each in Path(filepath).suffixes[-2:]]
        form = format or next((each for each in forms if each in endings), None)
        if form is None or form not in forms:
            raise ValueError(f"{filepath}: give a format, or an ending: {', '.join(forms)}")
        write_atomically(filepath, self._write(form))

    def _repr_html_(self) -> str | None:
        return self._write("fragment") if self._profile else None

    def __str__(self) -> str:
        return self._write("text").rstrip("\n") if self._profile else "No results yet."


def _function_from(fields: dict[str, Any]) -> ProfiledFunction:
    lines = sorted((int(line), each) for line, each in fields.get("line_seconds", {}).items())
    fields = fields | {"line_seconds": dict(lines)}
    return ProfiledFunction(**fields)


def profile(name: str = "profile", *, rate: float | None = None, timer: bool = False) -> Profile:
    """`with tare.profile() as found:` samples all threads, and the processes that they start.

    `rate` is in samples for a second of CPU time, where perf events are allowed. `timer` does not
    try those. See docs/measure/profiling.md.
    """
    return Profile(name, rate or 0, timer)


def read_trace(filepath: StrPath) -> Profile:
    """Of a file that torch.profiler exported, gzipped or not. See docs/measure/traces.md."""
    found = Profile(os.fspath(filepath), 0, False)
    found._profile, found._pid = _native.read_trace(filepath), os.getpid()
    return found
