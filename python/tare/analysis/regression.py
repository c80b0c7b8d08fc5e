"""Whether a run is worse than its baseline. See docs/analyze/checking.md."""

import json
import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tare import _native
from tare._files import StrPath
from tare._record import to_plain
from tare._text import Printable
from tare.core._regression import Regression
from tare.core._run import Comparison, MetricDirection, Run, run_from_json, run_to_json

__all__ = ["Check", "Regression", "Regressions", "check", "detect_regressions"]

Config = StrPath | Mapping[str, Any]
Rerun = Callable[[list[str]], Run]


@dataclass(frozen=True)
class Check(Printable):
    """Everything that a check found. Printing it gives what `tare check` does."""

    _json: str = field(repr=False)

    @cached_property
    def _document(self) -> dict[str, Any]:
        return {"comparisons": [], **json.loads(self._json)}

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        return self.to_run().comparisons

    @cached_property
    def exit_status(self) -> int:
        """0 if the gate passed, 1 if it failed, and 3 if it could not decide."""
        return {"passed": 0, "failed": 1}.get(_native.run_gate(self._json), 3)

    @property
    def passed(self) -> bool:
        return self.exit_status == 0

    @property
    def regressions(self) -> tuple[Regression, ...]:
        found = (each for each in self._document["comparisons"] if each["verdict"] == "worse")
        return tuple(_regression(each, self._document["metric_defs"]) for each in found)

    @property
    def metadata(self) -> dict[str, Any]:
        """`baseline_id`, `current_id` and `threshold`, among others."""
        return dict(self._document["metadata"])

    def with_verdict(self, *verdicts: str) -> tuple[Comparison, ...]:
        return tuple(each for each in self.comparisons if each.verdict in verdicts)

    def to_run(self) -> Run:
        return run_from_json(self._json)

    def to_markdown(self) -> str:
        return _native.report_check(False, self._json)

    def to_junit(self) -> str:
        return _native.report_check(True, self._json)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Check with exit status {self.exit_status}>"

    def __str__(self) -> str:
        return _native.report_text(0, False, self._json).rstrip("\n")


class Regressions(list[Regression]):
    """The regressions, with the rest of the findings in `check`."""

    check: Check


def _regression(found: Mapping[str, Any], defs: Mapping[str, Any]) -> Regression:
    before, after = found.get("baseline_value", math.nan), found["value"]
    return Regression(
        metric=found["metric"],
        point_name=found["name"],
        baseline_value=before,
        current_value=after,
        delta_pct=(after - before) / abs(before) * 100 if before else after * math.inf,
        direction=MetricDirection(defs.get(found["metric"], {}).get("direction", "info")),
        scenario=found["scenario"],
        tags=found["tags"],
        severity=found["severity"],
    )


def gate_settings(
    threshold: float | None,
    confidence: float,
    strict: bool,
    config: Config | None,
    rerun: Rerun | None,
) -> "_native._GateSettings":
    if not 0 < confidence < 1:
        raise ValueError(f"confidence is {confidence}, but must be between 0 and 1")
    if config is None or isinstance(config, Mapping):
        rules, source = None if config is None else json.dumps(to_plain(config)).encode(), "config"
    else:
        rules, source = Path(config).read_bytes(), os.fsencode(config).decode(errors="replace")
    measure = None if rerun is None else lambda names: run_to_json(rerun(names))
    return math.nan if threshold is None else threshold, confidence, strict, rules, source, measure


def check(
    run: Run,
    baseline: Run | None = None,
    threshold: float | None = None,
    *,
    history: Iterable[Run] = (),
    config: Config | None = None,
    confidence: float = 0.95,
    strict: bool = False,
    rerun: Rerun | None = None,
) -> Check:
    """Compares `run` with `baseline`, or without one, with the latest level of `history`.

    `history` is earlier runs, oldest first, and `config` a file of limits or its content.
    `rerun(names)` measures the suspects again. The threshold defaults to the config's, or 0.05.
    """
    earlier = tuple(run_to_json(each) for each in history if each.id != run.id)
    if baseline is None and not earlier:
        raise ValueError("there is no baseline, and no earlier run in the history")
    settings = gate_settings(threshold, confidence, strict, config, rerun)
    reference = earlier[-1] if baseline is None else run_to_json(baseline)
    return Check(_native.check(settings, reference, run_to_json(run), earlier, baseline is None))


def detect_regressions(
    run: Run, baseline: Run | None = None, threshold: float | None = None, **options: Any
) -> Regressions:
    """The regressions that `check` finds, with its options.

    An empty list is no pass if results vanished or nothing was compared, so that brings a warning.
    """
    found = check(run, baseline, threshold, **options)
    if found.exit_status == 3:
        warnings.warn(
            f"the runs could not be fully compared:\n{found}", RuntimeWarning, stacklevel=2
        )
    regressions = Regressions(found.regressions)
    regressions.check = found
    return regressions
