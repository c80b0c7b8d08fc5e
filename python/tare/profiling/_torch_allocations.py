"""Where tensors are allocated. tracemalloc does not see their memory."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode

from tare.profiling._call_sites import Site, choose_site, is_tares
from tare.profiling._torch_state import storages_of, tensors_in, uncompiled

_MOST_NODES = 100_000


@dataclass(frozen=True)
class _Allocation:
    storage: StorageWeakRef
    site: Site
    pool: str
    bytes: int  # 0 if the line only wrote to it


class Allocations(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._made: dict[int, _Allocation] = {}
        self._first_nodes: list[int] = []  # the sequence number at the start of each call
        with self:  # the first operator imports much, which is slow once that is traced
            torch.empty(0)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._first_nodes.append(torch.autograd._get_sequence_nr())
        with uncompiled(), self:
            yield

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        given = {each._cdata for each in _storages((args, kwargs))}
        is_constructor = func is torch.ops.aten.lift_fresh.default
        for storage in _storages(result):
            # One that cannot be resized has NumPy's memory, which tracemalloc does see.
            is_new = (storage._cdata not in given or is_constructor) and storage.resizable()
            is_known = storage._cdata in self._made
            if not is_known and (is_new or func._schema.is_mutable) and (site := _current_site()):
                pool = "host" if storage.device.type == "cpu" else str(storage.device)
                size = storage.nbytes() if is_new else 0
                self._made[storage._cdata] = _Allocation(StorageWeakRef(storage), site, pool, size)
        return result

    def living_bytes(self) -> Counter[tuple[str, Site]]:
        self._made = {key: each for key, each in self._made.items() if not each.storage.expired()}
        totals: Counter[tuple[str, Site]] = Counter()
        for each in self._made.values():
            totals[each.pool, each.site] += each.bytes
        return totals

    def among(self, objects: list[Any]) -> list[Any]:
        return [each for each in objects if issubclass(type(each), torch.Tensor)]

    def _allocations_of(self, value: Any) -> list[_Allocation]:
        storages = storages_of(value) if issubclass(type(value), torch.Tensor) else None
        return [self._made[each._cdata] for each in storages or () if each._cdata in self._made]

    def origin_of(self, value: Any) -> tuple[Site | None, int]:
        """The line and the bytes, if it is a tensor that was allocated while watching."""
        return next(((each.site, each.bytes) for each in self._allocations_of(value)), (None, 0))

    def bytes_shown_by(self, objects: list[Any], pool: str) -> int:
        """Those of these objects' own tensors, and so not the ones that only graphs hold."""
        found = {id(each): each for value in objects for each in self._allocations_of(value)}
        return sum(each.bytes for each in found.values() if each.pool == pool)

    def find_old_graphs(self, objects: list[Any]) -> dict[int, Site]:
        """By their ids, the lines of the tensors that keep a graph from before the latest call."""
        earlier = range(self._first_nodes[0], self._first_nodes[-1])
        return {
            id(each): site
            for each in objects
            if (site := self.origin_of(each)[0]) and _has_node_in(earlier, each)
        }


def _storages(value: Any) -> list[Any]:
    return [each for tensor in tensors_in(value) for each in storages_of(tensor) or ()]


def _current_site() -> Site | None:
    def callers(frame: FrameType | None) -> Iterator[Site]:
        while frame and is_tares(frame.f_code.co_filename):
            frame = frame.f_back
        while frame:
            yield frame.f_code.co_filename, frame.f_lineno
            frame = frame.f_back

    return choose_site(callers(sys._getframe()))


def _has_node_in(numbers: range, tensor: Any) -> bool:
    pending, seen = [tensor.grad_fn], {None}
    while pending and len(seen) < _MOST_NODES:
        if (node := pending.pop()) not in seen:
            if node._sequence_nr() in numbers:
                return True
            seen.add(node)
            pending.extend(earlier for earlier, _ in node.next_functions)
    return False
