"""Finding things in a model's arguments, outputs and callers, whatever their classes."""

import sys
from collections.abc import Iterator, Mapping
from types import FrameType, ModuleType
from typing import Any

import torch

_DEEPEST = 8


def reachable(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The value and all that is in it, with paths such as "cache.layers.0.keys"."""
    yield path, value
    if depth == _DEEPEST or isinstance(value, torch.Tensor | ModuleType) or callable(value):
        return
    if isinstance(value, list | tuple):
        parts: Mapping[Any, Any] = dict(enumerate(value))
    else:
        parts = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
    for key, part in parts.items():
        yield from reachable(part, f"{path}.{key}" if path else str(key), depth + 1)


def cache_advice(value: Any) -> str:
    """Empty unless it holds a key-value cache."""
    for _, each in reachable(value):
        if (name := type(each).__name__).endswith("Cache"):
            return (
                f"The model fills a key-value cache ({name}), which training does not need: "
                "pass use_cache=False."
            )
    return ""


def running_module() -> Any:
    """The innermost module whose call is on the stack, or None."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not torch.nn.Module._call_impl.__code__:
        frame = frame.f_back
    return frame and frame.f_locals["self"]
