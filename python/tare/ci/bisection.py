import json
import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare import _native
from tare._files import StrPath
from tare._record import Record, optional
from tare._text import Printable
from tare.core._run import Comparison, Run, run_from_json


@dataclass(frozen=True, kw_only=True)
class BisectionResult(Record, Printable):
    """`outcome` is "found", which has a culprit, "no_loss", "gradual", "ambiguous" or "unsure".

    `candidates` are the commits after the last good one, up to the first bad one. `effect` is
    theirs, and `total` the whole range's.
    """

    culprit_commit: str | None
    total_steps: int
    tested_commits: tuple[str, ...]
    is_regression_found: bool
    outcome: str | None = optional(None)
    candidates: tuple[str, ...] = optional(())
    skipped_commits: tuple[str, ...] = optional(())
    effect: Comparison | None = optional(None)
    total: Comparison | None = optional(None)
    summary: str = field(default="", repr=False, compare=False, metadata={"kept": False})
    html: str | None = field(default=None, repr=False, compare=False, metadata={"kept": False})

    def _repr_html_(self) -> str | None:
        return self.html

    def __str__(self) -> str:
        return self.summary or repr(self)


class BisectionEngine:
    """Finds the commit that made things worse. Each is checked out in a temporary folder.

    Give a `command` or a `suite` for a paired comparison at each step. Or give two functions:
    `benchmark_fn(commit)` gives a Run, or None to skip the commit, and `regression_fn(run)` says
    whether it is bad. They are called in the checkout, which is also `work_tree` meanwhile.
    """

    def __init__(
        self,
        repo_path: StrPath,
        benchmark_fn: Callable[[str], Run | None] | None = None,
        regression_fn: Callable[[Run], bool] | None = None,
        *,
        command: str | None = None,
        suite: str | None = None,
        build: str | None = None,
        filters: Iterable[str] = (),
        threshold: float | None = None,
        max_time: float | None = None,
        together: bool = False,
    ) -> None:
        if (benchmark_fn is None) != (regression_fn is None):
            raise TypeError("benchmark_fn and regression_fn go together")
        if together and command is None:
            raise TypeError("together is for a command")
        self.work_tree: Path | None = None
        self._repository = os.fsencode(Path(repo_path).absolute())
        self._benchmark_fn, self._regression_fn = benchmark_fn, regression_fn
        self._command, self._suite, self._build = command, suite, build
        self._filters = [filters] if isinstance(filters, str) else list(filters)
        self._threshold, self._max_time, self._together = threshold, max_time, together

    def bisect(self, good_commit: str, bad_commit: str) -> BisectionResult:
        """Both ends are tested first, and count as steps."""
        text, summary, html = self._call(good_commit, bad_commit)
        found = json.loads(text)
        return BisectionResult(
            culprit_commit=found["culprit"],
            total_steps=len(found["steps"]),
            tested_commits=tuple(step["commit"] for step in found["steps"]),
            is_regression_found=bool(found["candidates"]),
            outcome=found["outcome"],
            candidates=tuple(found["candidates"]),
            skipped_commits=tuple(s["commit"] for s in found["steps"] if s["state"] == "skipped"),
            effect=found["effect"] and Comparison.from_dict(found["effect"]),
            total=found["total"] and Comparison.from_dict(found["total"]),
            summary=summary.rstrip(),
            html=html,
        )

    def compare(self, revision: str) -> Run:
        """The working copy against `revision`, as `tare compare --git` compares them."""
        return run_from_json(self._call(revision, None))

    def _call(self, good: str, bad: str | None) -> Any:
        return _native.bisect(
            self._repository,
            good,
            bad,
            build=self._build,
            command=self._command,
            suite=self._suite,
            filters=self._filters,
            threshold=math.nan if self._threshold is None else self._threshold,
            max_time=self._max_time or 0,
            test=self._is_bad if self._benchmark_fn else None,
            together=self._together,
        )

    def _is_bad(self, commit: str, folder: bytes) -> bool | None:
        assert self._benchmark_fn
        assert self._regression_fn
        previous, self.work_tree = Path.cwd(), Path(os.fsdecode(folder))
        os.chdir(folder)
        try:
            run = self._benchmark_fn(commit)
            return None if run is None else bool(self._regression_fn(run))
        finally:
            os.chdir(previous)
            self.work_tree = None
