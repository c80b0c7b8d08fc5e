"""Waiting for the work that frameworks have only queued.

Frameworks are looked up in sys.modules, never imported, and a GPU that is not in use stays so.
"""

import dataclasses
import sys
import time
from collections import UserDict, deque
from collections.abc import Callable, Iterable
from types import MappingProxyType, SimpleNamespace
from typing import Any

from tare import _native
from tare.profiling._streams import torch_devices_in_use

Sync = Callable[[Any], object]

_DEEPEST = 50

# The extension skips results made of these. More are learnt as they are met.
_inert_types: set[type] = {bool, bytes, complex, float, int, range, str, type(None)}


def waiter(sync: Sync | None) -> tuple[Sync, set[type] | None]:
    """What the extension calls after each piece of work."""
    return (wait, _inert_types) if sync is None else (sync, None)


def wait(result: object) -> bool:
    """Waits for every array in `result`. Returns whether a whole device was waited for too."""
    _wait_within(result, set(), 0)
    return _wait_for_torch()


def _wait_for_torch() -> bool:
    """A training step's backward pass and update are in no result, so wait for the devices."""
    devices = torch_devices_in_use()
    for device in devices:
        sys.modules["torch.cuda"].synchronize(device)
    return bool(devices)


def _wait_within(result: object, seen: set[int], depth: int) -> bool:
    """Returns whether there was anything to wait for."""
    kind = type(result)
    if kind in _inert_types or id(result) in seen or depth > _DEEPEST:
        return False
    torch = sys.modules.get("torch")
    if torch and isinstance(result, torch.Tensor):
        if result.device.type in ("cpu", "meta"):
            return False
        torch.get_device_module(result.device).synchronize(result.device)
    elif hasattr(kind, "block_until_ready"):
        _wait_for_jax_array(result)
    elif kind.__module__.partition(".")[0] == "cupy" and hasattr(result, "device"):
        result.device.synchronize()
    else:
        seen.add(id(result))
        return _wait_for_parts(result, seen, depth + 1)
    return True


def _wait_for_parts(container: object, seen: set[int], depth: int) -> bool:
    parts, found = _parts(container), False
    if parts is None:
        _inert_types.add(type(container))
    for index, part in enumerate(parts or ()):
        if index == _native.most_idle_parts and not found:
            break
        found |= _wait_within(part, seen, depth)
    return found


def _wait_for_jax_array(array: Any) -> None:
    # A buffer that was donated to a later computation is gone, and waiting on it raises.
    if not (hasattr(array, "is_deleted") and array.is_deleted()):
        array.block_until_ready()


def _parts(container: Any) -> Iterable[object] | None:
    """None if its type is no container."""
    # Other mappings may load or decode a value when it is read, which must not be added to a time.
    if isinstance(container, dict | MappingProxyType):
        return container.values()
    if isinstance(container, UserDict):
        return container.data.values()
    if isinstance(container, SimpleNamespace):
        return vars(container).values()
    if isinstance(container, list | tuple | deque):
        return iter(container)
    # jax.block_until_ready itself passes over a dataclass that is not a registered pytree.
    if dataclasses.is_dataclass(container) and not isinstance(container, type):
        return [getattr(container, each.name, None) for each in dataclasses.fields(container)]
    jax = sys.modules.get("jax")
    leaves: list[object] = jax.tree_util.tree_leaves(container) if jax else [container]
    return None if len(leaves) == 1 and leaves[0] is container else leaves


def jax_has_started() -> bool:
    """Asking JAX for its arrays or devices would start it, and with that take over a GPU."""
    bridge = sys.modules.get("jax._src.xla_bridge")
    return bool(getattr(bridge, "backends_are_initialized", bool)())


def wait_for_everything() -> float:
    """Waits for all work that can be found. Returns the seconds spent on JAX's."""
    _wait_for_torch()
    if not jax_has_started():
        return 0.0
    arrays = sys.modules["jax"].live_arrays()
    pending = [array for array in arrays if not array.is_deleted() and not array.is_ready()]
    began = time.perf_counter()
    for array in pending:
        _wait_for_jax_array(array)
    return time.perf_counter() - began if pending else 0.0


def missed_work_warning(waited_sec: float, usual_sec: float) -> tuple[str, ...]:
    """Work that is still running after the last result was awaited was not in the results."""
    if waited_sec < max(usual_sec / 4, 1e-4):
        return ()
    return (
        "JAX was still computing after the last result was ready, so these times may be only the "
        "cost of queueing. Return the arrays that the work produces, or pass a sync function.",
    )
