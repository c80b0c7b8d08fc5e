"""Frameworks' devices and streams, as the raw handles that libtare takes."""

import sys
import warnings
from typing import Any

from tare.profiling._torch_events import is_rocm


def _active_torch_cuda() -> Any:
    cuda = sys.modules.get("torch.cuda")
    return cuda if cuda and cuda.is_initialized() else None


def torch_devices_in_use() -> list[int]:
    """Those on which this process has a context. Touching another would make one there."""
    cuda = _active_torch_cuda()
    if cuda is None:
        return []
    count = cuda.device_count()
    if count == 1:
        return [0]
    return list(filter(sys.modules["torch"]._C._cuda_hasPrimaryContext, range(count)))


def is_left_to_torch(device: object, stream: object) -> bool:
    """Whether PyTorch has several GPUs, and nothing says which is meant."""
    cuda = sys.modules.get("torch.cuda")
    is_open = stream is None and str(device) in ("cuda", "auto")
    return bool(is_open and cuda and cuda.device_count() > 1)


def warn_of_other_devices(timed: str, depth: int) -> None:
    """`model.to("cuda:1")` leaves the current device as it is."""
    others = [name for index in torch_devices_in_use() if (name := f"cuda:{index}") != timed]
    if others and timed.startswith("cuda"):
        warnings.warn(
            f"only the current device, {timed}, is timed, but PyTorch also uses "
            f"{', '.join(others)}: name the one that you mean, as in device={others[0]!r}",
            stacklevel=depth + 2,
        )


def device_name(device: object, stream: object) -> str:
    """A plain "cuda" means the stream's device, or without a stream PyTorch's current one."""
    index = getattr(device, "id", device)  # of a cupy.cuda.Device
    name = f"cuda:{index}" if isinstance(index, int) else str(device)
    if getattr(device, "type", None) == "cpu":  # torch.device("cpu", 0)
        return "cpu"
    if name == "auto" and hasattr(stream, "int_ptr"):
        return "opencl"
    if name not in ("cuda", "auto"):
        check_owner(stream, name)
        return name
    cuda = _active_torch_cuda()
    if is_rocm() and sys.modules["torch.cuda"].device_count():  # libtare cannot find that device
        return _owner(stream) or f"cuda:{sys.modules['torch.cuda'].current_device()}"
    return f"cuda:{cuda.current_device()}" if cuda and stream is None else _owner(stream) or name


def _owner(stream: object) -> str | None:
    """The device that a PyTorch or CuPy stream names. CuPy's default streams give -1."""
    index = getattr(stream, "device_index", getattr(stream, "device_id", None))
    return f"cuda:{index}" if isinstance(index, int) and index >= 0 else None


def check_owner(stream: object, device: str) -> None:
    """Every device's default stream has the handle 0, so the driver cannot tell them apart."""
    owner = _owner(stream)
    if owner and device.startswith("cuda:") and owner != device:
        raise ValueError(
            f"the stream belongs to another device, {owner}, and this clock is on {device}: "
            "open one for each device"
        )


def handle_of(stream: Any) -> int | None:
    """From a PyTorch, CuPy, cuda.core or PyOpenCL object, a ctypes pointer or an address."""
    if stream is None or isinstance(stream, int):
        return stream
    if hasattr(stream, "__cuda_stream__"):
        protocol = stream.__cuda_stream__
        return int((protocol() if callable(protocol) else protocol)[1])
    for attribute in ("cuda_stream", "native_handle", "ptr", "int_ptr", "value"):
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
