import os
from collections.abc import Iterable
from pathlib import Path

from tare._files import StrPath


def read_request(
    path: StrPath, format: str | None, decimal_mark: str | None, columns: Iterable[str]
) -> tuple[bytes, str | None, str, tuple[str, ...]]:
    """The arguments of the extension's readers."""
    Path(path).stat()  # for the usual FileNotFoundError
    headings = (columns,) if isinstance(columns, str) else tuple(columns)
    return os.fsencode(path), format, decimal_mark or "", headings
