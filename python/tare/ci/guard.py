from dataclasses import dataclass, field

from tare import _native
from tare._record import Record
from tare._text import Printable
from tare.analysis.regression import Check, Config, Rerun, gate_settings
from tare.core._regression import Regression
from tare.storage import Store


@dataclass(frozen=True, kw_only=True)
class GuardResult(Record, Printable):
    """`passed` is also false if the gate could not decide. `check` has all the findings."""

    passed: bool
    regressions: tuple[Regression, ...]
    threshold: float
    baseline_id: str
    current_id: str
    check: Check | None = field(default=None, repr=False, compare=False, metadata={"kept": False})

    def _repr_html_(self) -> str | None:
        return None if self.check is None else self.check._repr_html_()

    def __str__(self) -> str:
        return repr(self) if self.check is None else str(self.check)


class CIGuard:
    """Checks a store's runs, using its history, its aliases and its config.json.

    `baseline` names a baseline or a run. With None, the history's latest level stands in for it.
    `branch` and `window` choose the history. The other options are those of tare.analysis.check.
    """

    def __init__(
        self,
        store: Store,
        threshold: float | None = None,
        *,
        baseline: str | None = "baseline",
        branch: str | None = None,
        window: int = 50,
        config: Config | None = None,
        confidence: float = 0.95,
        strict: bool = False,
        rerun: Rerun | None = None,
    ) -> None:
        if window < 1:
            raise ValueError(f"window is {window}: it must be at least 1")
        self._location = store._location
        self._scope = baseline, branch, window
        self._settings = gate_settings(threshold, confidence, strict, config, rerun)

    def check(self, run_id: str | None = None) -> GuardResult:
        """Checks that run, or the latest. A missing baseline or run is a FileNotFoundError."""
        word = "latest" if run_id is None else run_id
        found = Check(_native.check_store(self._settings, self._location, word, *self._scope))
        return GuardResult(
            passed=found.passed,
            regressions=found.regressions,
            threshold=found.metadata["threshold"],
            baseline_id=found.metadata["baseline_id"],
            current_id=found.metadata["current_id"],
            check=found,
        )
