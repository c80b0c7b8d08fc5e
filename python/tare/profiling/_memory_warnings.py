"""Warnings that only Python can give, added to a result of libtare's."""

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from tare import _native

if TYPE_CHECKING:
    from tare.profiling._batch_search import BatchSearch
    from tare.profiling._memory_analysis import MemoryAnalysis

_Result = TypeVar("_Result", "MemoryAnalysis", "BatchSearch")


def add_warnings(result: _Result, warnings: tuple[str, ...]) -> _Result:
    run = result.to_run()
    notes = "".join(f"\n\nwarning: {_native.escape_for_terminal(each)}" for each in warnings)
    return replace(
        result,
        warnings=result.warnings + warnings,
        run=replace(run, warnings=run.warnings + warnings),
        text=result.text + notes,
    )
