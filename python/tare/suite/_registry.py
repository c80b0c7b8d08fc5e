"""The decorator, and what it has collected."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, overload

from tare import _native
from tare.suite._bench import Bench, Failed, Skipped

_Function = TypeVar("_Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Entry:
    name: str
    function: Callable[..., Any]
    axes: dict[str, dict[str, object]]  # each axis's values, by their labels

    def axis_texts(self) -> list[str]:
        return [
            f"{axis}=" + ",".join(re.sub(r"^.|[\\,]", r"\\\g<0>", label) for label in values)
            for axis, values in self.axes.items()
        ]

    def __call__(self, handle: "_native._Bench") -> None:
        chosen = {
            axis: values[_native.bench_text(handle, axis)] for axis, values in self.axes.items()
        }
        try:
            self._perform(Bench(handle), chosen)
        except Skipped as skipped:
            _native.bench_end(handle, False, _storable(str(skipped)))
        except Failed as failed:
            _native.bench_end(handle, True, _storable(str(failed)))
        except Exception as error:
            _native.bench_end(handle, True, _storable(_describe(error)))

    def _perform(self, bench: Bench, chosen: dict[str, object]) -> None:
        call = partial(self.function, **chosen) if chosen else self.function
        if next(iter(inspect.signature(self.function).parameters), None) == "bench":
            call(bench)
        elif inspect.isgeneratorfunction(self.function):
            bench.run_pipeline(call)
        else:
            bench.run(call)


entries: list[Entry] = []


def serve(served: Iterable[Entry]) -> None:
    """Answers the driver until it closes the channel."""
    _native.serve([(entry.name, entry.axis_texts(), entry) for entry in served])


@overload
def benchmark(function: _Function, /) -> _Function: ...
@overload
def benchmark(
    name: str | None = None, /, **axes: Iterable[object]
) -> Callable[[_Function], _Function]: ...
def benchmark(target: Any = None, /, **axes: Iterable[object]) -> Any:
    """Adds a function to the suite, for every combination of the values given for its parameters.

    If its first parameter is `bench`, it sets up and then calls that to time something. Otherwise
    the function itself is timed, and a generator as a pipeline. Values may be a dict, whose keys
    name them.
    """

    def register(function: _Function) -> _Function:
        if inspect.iscoroutinefunction(function):
            raise TypeError(
                f"{function.__name__} is async, so calling it would time nothing: run it in a loop"
            )
        labelled = {axis: _label(axis, values) for axis, values in axes.items()}
        entries.append(
            Entry(target if isinstance(target, str) else function.__name__, function, labelled)
        )
        return function

    return register(target) if callable(target) else register


def _label(axis: str, values: Iterable[object]) -> dict[str, object]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"the values of {axis} must be a list, a range or a dict, not {values!r}")
    if isinstance(values, dict):
        pairs = [(str(label), value) for label, value in values.items()]
    else:
        pairs = [(str(getattr(value, "__name__", value)), value) for value in values]
    labelled = dict(pairs)
    if not pairs:
        raise ValueError(f"{axis} has no values")
    if len(labelled) < len(pairs) or any(not each or " at 0x" in each for each in labelled):
        raise ValueError(
            f"the values of {axis} have no distinct, lasting names: give them in a dict"
        )
    return labelled


def _describe(error: Exception) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename not in _OUR_FILES
    ]
    return "".join(
        [f"{type(error).__name__}: {error}\n", *traceback.format_list(frames[-8:])]
    ).rstrip()


def _storable(text: str) -> str:
    return text.replace("\0", " ").encode(errors="replace").decode()


_OUR_FILES = __file__, Bench.run.__code__.co_filename
