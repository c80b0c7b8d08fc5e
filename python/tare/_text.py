"""Results as text for people."""

from collections.abc import Iterable, Sequence
from typing import Any

from tare import _native


class Printable:
    """Shows its `str` in IPython, and its Run's charts in Jupyter. `repr` stays the dataclass's."""

    def _repr_html_(self) -> str | None:
        try:
            return self.to_run()._repr_html_() if hasattr(self, "to_run") else None
        except (RuntimeError, ValueError):  # it has no results yet, which its text says
            return None

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def quantity(value: float | None, unit: str = "") -> str:
    return _native.format_quantity(float("nan") if value is None else value, unit)


def table(rows: Iterable[Sequence[str]]) -> str:
    """The first column is aligned left and the rest right. Cells cannot drive a terminal."""
    cells = [[_escape(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in cells
    )


def _escape(cell: str) -> str:
    one_line = cell.replace("\0", "\\x00").replace("\n", "\\n").replace("\t", "\\t")
    return _native.escape_for_terminal(one_line)
