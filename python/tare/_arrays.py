"""Arrays as the extension takes and gives them: the bytes of doubles."""

from array import array
from collections.abc import Iterable


def pack(values: Iterable[float]) -> bytes:
    # Iterating over a framework's array would make a device scalar of every element.
    listed = values.tolist() if hasattr(values, "tolist") else values
    # array() would take bytes for doubles already packed.
    return array("d", list(listed) if isinstance(listed, bytes | bytearray) else listed).tobytes()


def unpack(packed: bytes) -> tuple[float, ...]:
    return tuple(array("d", packed))
