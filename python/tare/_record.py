"""`to_dict` and `from_dict` for frozen dataclasses, driven by their annotations."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, Field, field, fields
from datetime import datetime
from enum import Enum
from functools import cache
from numbers import Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, ClassVar, TypeVar, Union, get_args, get_origin, get_type_hints

_R = TypeVar("_R", bound="Record")
_T = TypeVar("_T")


def optional(default: _T) -> _T:
    """A field that `to_dict` leaves out while it has its default."""
    if isinstance(default, dict):
        return field(default_factory=dict, metadata={"absent": {}})  # type: ignore[return-value]
    return field(default=default, metadata={"absent": default})


class Record:
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def to_dict(self) -> dict[str, Any]:
        """Only JSON's own types. What is not finite becomes None."""
        return {name: to_plain(value) for name, value in self._items()}

    def _items(self) -> Iterator[tuple[str, Any]]:
        for each in _kept_fields(self):
            value, absent = getattr(self, each.name), each.metadata.get("absent", MISSING)
            # An array cannot be compared as a whole, so types are matched first.
            if not (isinstance(value, type(absent)) and value == absent):
                yield each.name, value

    @classmethod
    def from_dict(cls: type[_R], data: Mapping[str, Any]) -> _R:
        """Unknown keys are ignored. A missing or mistyped value is a ValueError that names it."""
        return _read_record(cls, data, cls.__name__)


def _kept_fields(record: Record | type[Record]) -> Iterator[Field[Any]]:
    return (each for each in fields(record) if each.metadata.get("kept", True))


def to_plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return to_plain(value.value)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):  # arrays and their scalars
        return to_plain(value.tolist())
    if isinstance(value, Sequence):
        return [to_plain(item) for item in value]
    if isinstance(value, PathLike):
        return str(value)
    raise TypeError(f"a {type(value).__name__} cannot be stored as JSON")


_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def _read_record(record_type: type[_R], data: Any, place: str) -> _R:
    _expect(data, Mapping, "an object", place)
    values = {}
    for each in _kept_fields(record_type):
        required = each.default is MISSING and each.default_factory is MISSING
        if each.name not in data and (required or each.metadata.get("required")):
            raise ValueError(f"{place} has no {each.name!r}")
        if required or data.get(each.name) is not None:
            hint = _hints(record_type)[each.name]
            values[each.name] = _read(hint, data[each.name], f"{place}.{each.name}")
    return record_type(**values)


def _expect(value: Any, kind: Any, noun: str, place: str) -> None:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise ValueError(f"{place}: expected {noun}, found {type(value).__name__}")


def _read(hint: Any, value: Any, place: str) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (UnionType, Union):
        wanted = next(argument for argument in arguments if argument is not NoneType)
        return None if value is None else _read(wanted, value, place)
    if origin is dict:
        _expect(value, Mapping, "an object", place)
        read_key = float if arguments[0] is float else str
        return {
            read_key(key): _read(arguments[1], item, f"{place}.{key}")
            for key, item in value.items()
        }
    if origin in (tuple, Sequence):
        _expect(value, list | tuple, "an array", place)
        if arguments[0] is float and all(type(item) is float for item in value):
            return tuple(value)
        return tuple(_read(arguments[0], item, f"{place}[{at}]") for at, item in enumerate(value))
    return value if hint is Any or origin else _read_single(hint, value, place)


def _read_single(hint: Any, value: Any, place: str) -> Any:
    if issubclass(hint, Record):
        return _read_record(hint, value, place)
    if issubclass(hint, tuple):  # a named one, of floats
        return hint(*_read(tuple[float, ...], value, place))
    if hint is float and value is None:
        return math.nan
    if hint in (int, float):
        _expect(value, Real, "a number", place)
        if hint is int and value % 1 != 0:
            raise ValueError(f"{place}: expected a whole number, found {value}")
        return hint(value)
    if hint is bool:
        _expect(value, bool, "true or false", place)
        return value
    _expect(value, str, "text", place)
    try:
        return _read_timestamp(value) if hint is datetime else hint(value)
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _read_timestamp(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:  # before Python 3.11, it reads neither "Z" nor "+0100"
        fraction = ".%f" if "." in text else ""
        return datetime.strptime(text, f"%Y-%m-%dT%H:%M:%S{fraction}%z")
