"""The lines that allocate what leaks. See docs/observe/memory.md."""

import gc
import sys
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tare import _native
from tare.profiling._call_sites import Site, choose_site, is_tares
from tare.profiling._holders import base_of, held_objects, name_holder

if TYPE_CHECKING:
    from tare.profiling._torch_allocations import Allocations

_FRAMES = 24
_MOST_LINES = 3
_HEAP_TYPE = 1 << 9  # the flag of a class that Python code defined
_PARTS, _ENOUGH_OBJECTS = 251, 500  # of very many objects, a sample shows the holder
# There, tracemalloc counts the instances of classes, but cannot say where one was made.
_MISSES_INSTANCES = sys.version_info[:2] == (3, 11)
_NATIVE = (
    " {} of it is in Python objects, NumPy arrays or PyTorch's tensors, so tare cannot name its "
    "line. It is probably native code's: try `memray run --native`."
)


class LeakTracer:
    """Follows some calls. A leak is what a line has more of after the last than after the first.

    Each allocation is slow while tracemalloc runs, so all that can wait is done after that.
    """

    def __init__(self, roots: list[object]) -> None:
        self._roots = roots
        self._tensors: Allocations | None = None
        if "torch" in sys.modules:
            from tare.profiling import _torch_allocations

            self._tensors = _torch_allocations.Allocations()
        self._levels: list[tuple[Counter[tuple[str, Site]], tracemalloc.Snapshot]] = []
        self._calls = 0
        self._stops_tracing = not tracemalloc.is_tracing()
        gc.collect()  # also empties the free lists, whose objects would not be traced
        self._old = set(map(id, gc.get_objects())) if _MISSES_INSTANCES else set()
        if self._stops_tracing:
            tracemalloc.start(_FRAMES)

    def call(self, body: Callable[[], object]) -> None:
        with self._tensors.watching() if self._tensors else nullcontext():
            body()
        gc.collect()
        del self._levels[1:]
        tensors = self._tensors.living_bytes() if self._tensors else Counter()
        self._levels.append((tensors, tracemalloc.take_snapshot()))
        self._calls += 1

    def close(self) -> None:
        if self._stops_tracing:
            tracemalloc.stop()

    @cached_property
    def _survivors(self) -> list[tuple[Any, Site | None]]:
        """All tensors, and the objects of the traced calls with their lines. It ends tracing."""
        held, traced = held_objects(), list[tuple[Any, tracemalloc.Traceback]]()
        for part in range(_PARTS):
            if len(traced) >= _ENOUGH_OBJECTS:
                break
            for each in filter(tracemalloc.get_object_traceback, held[part::_PARTS]):
                for value in each, base_of(each):
                    if stack := tracemalloc.get_object_traceback(value):
                        traced.append((value, stack))
        self.close()
        tensors = self._tensors.among(held) if self._tensors else []
        return [(each, None) for each in tensors] + [(each, _site_of(at)) for each, at in traced]

    def _growth(self, pool: str) -> dict[Site, float]:
        """The bytes that each line adds in a call."""
        first, last = (Counter(tensors) for tensors, _ in self._levels)
        for level, (_, snapshot) in zip((first, last), self._levels, strict=True):
            for each in snapshot.statistics("traceback") if pool == "host" else ():
                if site := _site_of(each.traceback):
                    level[pool, site] += each.size
        added = (last - first).items()
        return {site: size / (self._calls - 1) for (where, site), size in added if where == pool}

    def explain(self, pool: str, growth_bytes: float) -> str:
        """Sentences, each after a space."""
        objects, growth = [each for each, _ in self._survivors], self._growth(pool)
        lines = sorted(growth, key=growth.__getitem__, reverse=True)[:_MOST_LINES]
        traced = sum(growth.values())

        if self._tensors and (graphs := self._tensors.find_old_graphs(objects)):
            shown = self._tensors.bytes_shown_by(objects, pool) / self._calls
            tensors, _ = self._levels[-1]
            others = sum(size for site, size in growth.items() if (pool, site) not in tensors)
            if max(shown, others) < growth_bytes / 2:
                return self._explain_graph(graphs, growth_bytes, growth)
        sizes = self._sizes_by_line()
        found = [
            self._describe(growth[site], site, sizes[site] or self._new_instances()) + "."
            for site in lines
            if growth[site] > 0.2 * traced and traced > 0.1 * growth_bytes
        ]
        if traced < growth_bytes / 2:
            found.append(_NATIVE.format("No more" if found else "None"))
        return "".join(found) or f" It is spread over {len(growth)} lines."

    def _describe(self, size: float, site: Site, weights: dict[int, float]) -> str:
        text = f" {_native.format_quantity(round(size), 'B')} a call, allocated at {_place(site)}"
        if holder := name_holder(self._roots, weights):
            return f"{text}, held by {holder}"
        return f"{text}; what holds it was not found"

    def _sizes_by_line(self) -> dict[Site | None, dict[int, float]]:
        """By their ids, the bytes of the objects. A tensor's line is that of its storage."""
        sizes: dict[Site | None, dict[int, float]] = defaultdict(dict)
        for each, site in self._survivors:
            made_at, size = self._tensors.origin_of(each) if self._tensors else (None, 0)
            sizes[made_at or site][id(each)] = size or _size_of(each)
        return sizes

    def _new_instances(self) -> dict[int, float]:
        new = [each for each in gc.get_objects() if id(each) not in self._old] if self._old else []
        kinds = Counter(type(each) for each in new if type(each).__flags__ & _HEAP_TYPE)
        commonest = max(kinds, key=kinds.__getitem__, default=None)
        return {id(each): 1 for each in new if type(each) is commonest}

    def _explain_graph(
        self, graphs: dict[int, Site], size: float, growth: dict[Site, float]
    ) -> str:
        site = Counter(graphs.values()).most_common(1)[0][0]
        weights = {key: 1.0 for key in graphs if graphs[key] == site}
        most = max(growth, key=growth.__getitem__, default=site)
        elsewhere = most != site and growth[most] > 0.2 * size
        detail = f" The graph's largest part is from {_place(most)}." if elsewhere else ""
        return (
            f"{self._describe(size, site, weights)}, with its graph attached.{detail}"
            " Keep its .detach() or .item() instead."
        )


def _site_of(stack: tracemalloc.Traceback) -> Site | None:
    if is_tares(stack[-1].filename) or stack[-1].filename == tracemalloc.__file__:
        return None
    return choose_site((frame.filename, frame.lineno) for frame in reversed(stack))


def _size_of(value: Any) -> int:
    try:
        return sys.getsizeof(value)
    except Exception:  # any class may define __sizeof__
        return 0


def _place(site: Site) -> str:
    return f"{Path(site[0]).name}:{site[1]}"
