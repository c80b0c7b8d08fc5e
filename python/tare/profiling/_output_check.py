"""Whether the calls of a comparison give the same result. A wrong answer is easy to make fast."""

import cmath
import dataclasses
import numbers
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

_DEEPEST = 50
_EMPTY = "empty"


def check_outputs(
    calls: Sequence[tuple[str, Callable[[], object]]], rtol: float, atol: float
) -> None:
    """Calls each once. Raises ValueError unless all agree with the first."""
    if not (rtol >= 0 and atol >= 0):
        raise ValueError(f"rtol is {rtol} and atol is {atol}: neither may be negative")
    (baseline, first), *candidates = calls
    expected = dict(_leaves(first(), "result", 0))
    if all(leaf is None for leaf in expected.values()):
        raise ValueError(f"{baseline!r} returns nothing to check: return what it computes")
    for name, call in candidates:
        found = dict(_leaves(call(), "result", 0))
        for place in expected | found:
            if place in expected and place in found:
                problem = _difference(found[place], expected[place], rtol, atol)
            else:
                problem = f"is only in that of {name if place in found else baseline!r}"
            if problem:
                raise ValueError(f"{name!r} disagrees with {baseline!r}: {place} {problem}")


def _leaves(value: Any, place: str, depth: int) -> Iterator[tuple[str, object]]:
    if depth > _DEEPEST:
        raise ValueError(f"a result is nested more than {_DEEPEST} deep")
    parts: dict[str, object]
    if isinstance(value, Mapping):
        parts = {f"[{key!r}]": part for key, part in value.items()}
    elif isinstance(value, list | tuple | Iterator):
        parts = {f"[{index}]": part for index, part in enumerate(value)}
    elif dataclasses.is_dataclass(value):
        parts = {f".{each.name}": getattr(value, each.name) for each in dataclasses.fields(value)}
    elif _is_plain_object(value):
        parts = {f".{name}": part for name, part in vars(value).items()}
    else:
        yield place, _copy(value)
        return
    if not parts:
        yield place, _EMPTY
    for step, part in parts.items():
        yield from _leaves(part, place + step, depth + 1)


def _is_plain_object(value: object) -> bool:
    """Such as a model's key-value cache, which has no equality of its own."""
    has_equality = any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])
    return hasattr(value, "__dict__") and not has_equality and not callable(value)


def _copy(value: Any) -> object:
    """An array becomes NumPy's or PyTorch's own on the host, as the next call may overwrite it."""
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch and isinstance(value, torch.Tensor):
        tensor = value.detach().to_dense().cpu()
        wide = tensor.to(torch.complex128 if tensor.is_complex() else torch.float64, copy=True)
        return wide.numpy() if numpy else wide
    if numpy and hasattr(value, "__array__"):
        array = numpy.array(value.get() if type(value).__module__.startswith("cupy") else value)
        if array.dtype.kind in "OSUMm":
            return array.tolist()
        return array.astype(complex if array.dtype.kind == "c" else float)
    return value


def _is_array(value: object) -> bool:
    return hasattr(value, "shape") and hasattr(value, "__array__")


def _difference(found: Any, expected: Any, rtol: float, atol: float) -> str | None:
    """As numpy.isclose, with NaN equal to NaN."""
    is_numeric = all(
        isinstance(each, numbers.Number) or _is_array(each) for each in (found, expected)
    )
    if not is_numeric:
        alike = not _is_array(found) and not _is_array(expected) and found == expected
        return None if alike else f"is {found!r:.80}, not {expected!r:.80}"
    if not _is_array(found) and not _is_array(expected):
        is_close = cmath.isfinite(expected) and abs(found - expected) <= atol + rtol * abs(expected)
        alike = is_close or found == expected or (cmath.isnan(found) and cmath.isnan(expected))
        return None if alike else f"is {found!r}, not {expected!r}"

    library = sys.modules.get("numpy") or sys.modules["torch"]
    found, expected = library.asarray(found), library.asarray(expected)
    if found.shape != expected.shape:
        return f"has the shape {tuple(found.shape)}, not {tuple(expected.shape)}"
    found, expected = found.reshape(-1), expected.reshape(-1)
    wrong = ~library.isclose(found, expected, rtol=rtol, atol=atol, equal_nan=True)
    if not wrong.any():
        return None
    worst = abs(found[wrong] - expected[wrong]).argmax()
    return (
        f"differs in {int(wrong.sum()):,} of {len(wrong):,} elements, as by "
        f"{found[wrong][worst].item():.6g} for {expected[wrong][worst].item():.6g} "
        f"(rtol={rtol:g}, atol={atol:g})"
    )
