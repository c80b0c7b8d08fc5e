"""Knowing which module is at work, all through a forward and a backward pass.

Backward hooks on modules wrap their outputs, which breaks in-place operations. So each autograd
node is given instead to the module that was running when the node took its sequence number.
"""

import threading
import weakref
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from tare.profiling._torch_state import storages_of, tensors_in


def new_nodes(result: Any, visitor: object) -> Iterator[Any]:
    """The autograd nodes behind `result` that this visitor has not had yet."""
    pending = [tensor.grad_fn for tensor in tensors_in(result)]
    while pending:
        node = pending.pop()
        # A set of visited nodes would keep recomputed activations alive.
        if node is not None and node.metadata.get(__name__) is not visitor:
            node.metadata[__name__] = visitor
            pending.extend(earlier for earlier, _ in node.next_functions)
            yield node


class Tracker:
    """Follows one step. Whenever the work passes on, `mark` gets the name of who had it."""

    def __init__(self, modules: dict[str, Any], mark: Callable[[str], object]) -> None:
        self.owner = next(iter(modules))
        self.calls: Counter[str] = Counter()
        self._mark = mark
        self._names: dict[int, list[str]] = defaultdict(list)
        for name, module in modules.items():
            self._names[id(module)].append(name)
        self._callers: list[tuple[Any, str]] = []
        # By thread, since each numbers its own nodes and a GPU's backward pass has its own thread.
        self._history: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self._in_backward = False
        self._visitor = object()
        self._hooks = ExitStack()

    def __enter__(self) -> "Tracker":
        # Global hooks, since nn.TransformerEncoderLayer leaves its fused path if it has its own.
        # They go in by hand, since torch.compile would compile again for each new key.
        hooks: Any = torch.nn.modules.module
        key = -1
        while key in hooks._global_forward_hooks:  # another thread's
            key -= 1
        for registry, hook in (
            (hooks._global_forward_pre_hooks, self._enter_module),
            (hooks._global_forward_hooks, self._leave_module),
            # Checkpointing ends a recomputation early by raising through the modules.
            (hooks._global_forward_hooks_always_called, True),
        ):
            registry[key] = hook
            self._hooks.callback(registry.pop, key, None)
        self._note_owner()
        return self

    def __exit__(self, *_: object) -> None:
        self._hooks.close()

    def hand_to(self, name: str) -> None:
        if name != self.owner:
            self._mark(self.owner)
            self.owner = name
        self._note_owner()

    def follow_backward(self, result: Any) -> None:
        self._in_backward = True
        history = self._history[threading.get_ident()]
        for node in new_nodes(result, self._visitor):
            at = bisect_right(history, node._sequence_nr(), key=lambda entry: entry[0])
            # A leaf's node has no number. It runs straight after its last user, who pays for it.
            if at and not hasattr(node, "variable"):
                hook = partial(self._enter_node, history[at - 1][1])
                self._hooks.enter_context(node.register_prehook(hook))

    def _note_owner(self) -> None:
        self._history[threading.get_ident()].append((torch.autograd._get_sequence_nr(), self.owner))

    def _enter_module(self, module: Any, _inputs: Any) -> None:
        if torch.compiler.is_compiling() or id(module) not in self._names:
            return
        # A shared module goes by its name within its caller, if it has one there.
        names, within = self._names[id(module)], f"{self.owner}."
        name = next((each for each in names if each.startswith(within)), names[0])
        self._callers.append((module, self.owner))
        if not self._in_backward:
            self.calls[name] += 1
        self.hand_to(name)

    def _leave_module(self, module: Any, _inputs: Any, output: Any) -> None:
        if torch.compiler.is_compiling() or not self._callers or self._callers[-1][0] is not module:
            return
        self.hand_to(self._callers.pop()[1])
        if self._in_backward and not self._callers:
            self.follow_backward(output)  # reentrant checkpointing runs the graph that it rebuilt

    def _enter_node(self, name: str, _gradients: Any) -> None:
        self.hand_to(name)


class _Saved:
    def __init__(self, tensor: Any, owner: str) -> None:
        self.tensor, self.owner = tensor, owner


class Activations:
    """What autograd holds for the backward pass, and who saved it."""

    def __init__(self) -> None:
        # Weak, so that a branch whose result was dropped does not count.
        self._saved: list[weakref.ref[_Saved]] = []
        self.unsized: set[str] = set()

    @contextmanager
    def watching(self, tracker: Tracker) -> Iterator[None]:
        def pack(tensor: Any) -> _Saved:
            saved = _Saved(tensor.detach(), tracker.owner)  # an output would hold its own node
            self._saved.append(weakref.ref(saved))
            return saved

        with torch.autograd.graph.saved_tensors_hooks(pack, lambda saved: saved.tensor):
            yield

    def bytes_by_owner(self, weights: Iterable[Any]) -> Counter[str]:
        """Each storage counts once and in full, for whoever saved it first."""
        counted = {key for weight in weights for key in _storages(weight) or ()}
        totals: Counter[str] = Counter()
        for saved in filter(None, (reference() for reference in self._saved)):
            storages = _storages(saved.tensor)
            if storages is None:
                self.unsized.add(saved.owner)
                continue
            totals[saved.owner] += sum(size for key, size in storages.items() if key not in counted)
            counted.update(storages)
        return totals


def _storages(tensor: Any) -> dict[int, int] | None:
    """Sizes by address. None for a layout or subclass that does not show its memory."""
    storages = storages_of(tensor)
    return None if storages is None else {each.data_ptr(): each.nbytes() for each in storages}
