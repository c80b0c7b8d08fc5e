"""Arrays as the extension takes and gives them: the bytes of doubles."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any


def pack(values: Iterable[float]) -> bytes:
    # Iterating over a framework's array would make a device scalar of every element.
    listed = values.tolist() if hasattr(values, "tolist") else values
    # array() would take bytes for doubles already packed.
    return array("d", list(listed) if isinstance(listed, bytes | bytearray) else listed).tobytes()


def unpack(packed: bytes) -> tuple[float, ...]:
    return tuple(array("d", packed))


class Floats(Sequence[float]):
    """Reads like a tuple, but makes a Python float only of what is looked at."""

    def __init__(self, packed: bytes) -> None:
        self._values = array("d", packed)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, index: Any) -> Any:
        return tuple(self._values[index]) if isinstance(index, slice) else self._values[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Floats | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))
