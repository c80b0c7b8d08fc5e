"""Runs as tables, for spreadsheets and pages. See docs/ranking.md."""

from collections.abc import Iterable

from tare import _native
from tare.core._run import Run, run_to_json

__all__ = ["to_csv", "to_markdown"]


def to_csv(runs: Run | Iterable[Run], *, header: bool = True) -> str:
    """A row for each metric of each Point. No text in it can run as a spreadsheet's formula."""
    listed = _listed(runs) or [Run()]
    return "".join(
        _native.run_to_csv(header and at == 0, run_to_json(run)) for at, run in enumerate(listed)
    )


def to_markdown(runs: Run | Iterable[Run]) -> str:
    """A table for each Run."""
    return "\n".join(_native.run_to_markdown(run_to_json(run)) for run in _listed(runs))


def _listed(runs: Run | Iterable[Run]) -> list[Run]:
    return [runs] if isinstance(runs, Run) else list(runs)
