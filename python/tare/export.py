"""Runs as tables and pages. See docs/data/format.md and docs/report/reports.md."""

from collections.abc import Iterable

from tare import _native
from tare.core._run import Run, run_to_json

__all__ = ["to_csv", "to_html", "to_markdown"]


def to_csv(runs: Run | Iterable[Run], *, header: bool = True) -> str:
    """A row for each metric of each Point. No text in it can run as a spreadsheet's formula."""
    listed = _listed(runs) or [Run()]
    return "".join(
        _native.run_to_csv(header and at == 0, run_to_json(run)) for at, run in enumerate(listed)
    )


def to_html(run: Run, *, baseline: Run | None = None, title: str | None = None) -> str:
    """The page that `tare report` writes."""
    before = None if baseline is None else run_to_json(baseline)
    return _native.report_html(False, title, before, run_to_json(run))


def to_markdown(runs: Run | Iterable[Run]) -> str:
    """A table for each Run."""
    return "\n".join(_native.run_to_markdown(run_to_json(run)) for run in _listed(runs))


def _listed(runs: Run | Iterable[Run]) -> list[Run]:
    return [runs] if isinstance(runs, Run) else list(runs)
