import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]


@contextmanager
def open_atomically(filepath: StrPath) -> Iterator[BinaryIO]:
    """Creates the folders above the file. A failure leaves any old file whole."""
    target = Path(filepath)
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f"{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with temporary.open("wb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(filepath: StrPath, text: str) -> None:
    with open_atomically(filepath) as file:
        file.write(text.encode())
