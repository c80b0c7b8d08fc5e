import os
from pathlib import Path

StrPath = str | os.PathLike[str]


def write_atomically(filepath: StrPath, text: str) -> None:
    """Creates the folders above the file. A failure leaves any old file whole."""
    target = Path(filepath).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        target.write_text(text, encoding="utf-8")
        return
    temporary = target.with_name(f"{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        temporary.write_text(text, encoding="utf-8")
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
