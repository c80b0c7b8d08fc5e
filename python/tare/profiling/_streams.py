"""Frameworks' devices and streams, as the raw handles that libtare takes."""

import sys
from typing import Any


def _active_torch_cuda() -> Any:
    cuda = sys.modules.get("torch.cuda")
    return cuda if cuda and cuda.is_initialized() else None


def device_name(device: object, stream: object) -> str:
    """A plain "cuda" means PyTorch's current device, unless a stream says which."""
    name = f"cuda:{device}" if isinstance(device, int) else str(device)
    cuda = _active_torch_cuda()
    if name in ("cuda", "auto") and stream is None and cuda:
        return f"cuda:{cuda.current_device()}"
    return name


def handle_of(stream: Any) -> int | None:
    """From a PyTorch, CuPy, cuda.core or PyOpenCL object, a ctypes pointer or an address."""
    if stream is None or isinstance(stream, int):
        return stream
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        return int((protocol() if callable(protocol) else protocol)[1])
    for attribute in ("cuda_stream", "ptr", "int_ptr", "value"):
        if hasattr(stream, attribute):
            return int(getattr(stream, attribute) or 0)
    raise TypeError(f"a {type(stream).__name__} is not a stream or a stream's address")


def current_stream(device: str) -> int | None:
    """Asked anew for every mark, since it varies by thread and by `with` block."""
    kind, _, index = device.partition(":")
    if kind not in ("cuda", "auto"):
        return None
    if cuda := _active_torch_cuda():
        return handle_of(cuda.current_stream(int(index) if index else None))
    cupy = sys.modules.get("cupy")
    if cupy and kind == "cuda":
        return handle_of(cupy.cuda.get_current_stream(int(index) if index else -1))
    return None
