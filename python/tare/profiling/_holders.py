"""What keeps objects alive, by the names that the code has for it."""

import gc
import sys
from collections import defaultdict
from itertools import filterfalse, pairwise
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

_MOST_OBJECTS = 5_000_000
_MOST_NAMES = 4
_MAJORITY = 0.6  # above the share of any one of the traced calls


def held_objects() -> list[Any]:
    """Whatever a Python object refers to, some more than once.

    It allocates next to nothing, since each allocation is slow while tracemalloc runs.
    """
    holders, found = gc.get_objects(), []
    while holders:
        found += (level := gc.get_referents(*holders))
        # Those with only plain values are not among the garbage collector's.
        untracked = filterfalse(gc.is_tracked, level)
        holders = [each for each in untracked if type(each) is dict or type(each) is tuple]
    return found


def name_holder(roots: list[object], weights: dict[int, float]) -> str | None:
    """Such as "the list `history`": the last object on the paths to most of these, by id."""
    objects, parents, found = _search(roots, weights)
    totals: dict[int, float] = defaultdict(float)
    for index in found:
        weight = weights[id(objects[index])]
        while index >= 0:
            totals[index] += weight
            index = parents[index]
    whole = sum(weights[id(objects[index])] for index in found)
    path = [objects[at] for at in sorted(totals) if totals[at] > _MAJORITY * whole]
    if not path and len(found) > 1:
        return name_holder(
            roots, {max((id(objects[at]) for at in found), key=weights.__getitem__): 1}
        )
    return _name_last(path) if path else None


def _search(
    roots: list[object], weights: dict[int, float]
) -> tuple[list[Any], list[int], list[int]]:
    """Breadth first, from the roots and then from all modules, until nearly all are found.

    Returns the objects seen, the index of each one's parent, and the indices of those sought.
    """
    objects: list[Any] = []
    parents, found, seen = list[int](), list[int](), {id(roots)}
    missing = 0.95 * sum(weights.values())

    def add(children: list[Any], parent: int) -> None:
        nonlocal missing
        for each in children:
            if id(each) not in seen:
                if id(each) in weights:
                    found.append(len(objects))
                    missing -= weights[id(each)]
                seen.add(id(each))
                objects.append(each)
                parents.append(parent)

    for starts in roots, list(sys.modules.values()):
        at = len(objects)
        add(starts, -1)
        while missing > 0 and at < len(objects) < _MOST_OBJECTS:
            add(_referents(objects[at]), at)
            at += 1
    return objects, parents, found


def base_of(value: Any) -> Any:
    """The array that a NumPy view keeps, which the garbage collector does not know; or None."""
    numpy = sys.modules.get("numpy")
    return value.base if numpy and issubclass(type(value), numpy.ndarray) else None


def _referents(value: Any) -> list[Any]:
    return gc.get_referents(value) or [base_of(value)]


def _namespace(value: Any) -> dict[Any, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def _key_of(child: Any, names: dict[Any, Any]) -> Any:
    return next((key for key, each in list(names.items()) if each is child), None)


def _name_last(path: list[Any]) -> str:
    """An object without a name of its own, such as a list's item, is left to the one before."""
    names = [type(path[0]).__name__]
    named = owner = path[0]
    for parent, child in pairwise(path):
        is_dict = issubclass(type(parent), dict)
        key = _key_of(child, parent if is_dict else _namespace(parent))
        if type(child) is CellType and type(owner) is FunctionType and owner.__closure__:
            cells = dict(zip(owner.__code__.co_freevars, owner.__closure__, strict=True))
            names, named = [str(_key_of(child, cells))], child.cell_contents
        elif type(parent) is MethodType and child is parent.__self__:
            names, named = ["self"], child
        elif type(child) is ModuleType:
            names, named = [child.__name__], child
        elif is_dict and type(owner) is FunctionType and parent is owner.__globals__:
            names, named = [str(key)], child
        elif key is not None:
            is_item = is_dict and parent is named and not str(names[-1]).startswith("._modules")
            names.append(f"[{repr(key)[:40]}]" if is_item else f".{key}")
            named = child
        if type(child) not in (dict, tuple):
            owner = child
    kind = type(named).__name__.replace("_lru_cache_wrapper", "cache of")
    name = "".join(each for each in names[-_MOST_NAMES:] if each != "._modules")
    return f"the {kind} `{name.lstrip('.').removeprefix('__main__.')}`"
