import json
from collections import Counter
from pathlib import Path

from tare import _native
from tare._files import StrPath, write_atomically

_FORMAT_VERSION = 1


class Plan(dict[str, str]):
    """The scheme of each layer, by its name. A layer that it lacks stays as it is."""

    def save(self, filepath: StrPath) -> None:
        document = {"format": "tare.quantization.plan", "format_version": _FORMAT_VERSION}
        write_atomically(filepath, json.dumps({**document, "layers": self}, indent=1) + "\n")

    @classmethod
    def load(cls, filepath: StrPath) -> "Plan":
        try:
            return cls(_read_layers(json.loads(Path(filepath).read_bytes())))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{filepath}: {error}") from None

    def __str__(self) -> str:
        counts = Counter(self.values()).most_common()
        return ", ".join(f"{count} in {scheme}" for scheme, count in counts) or "no layer"


def _read_layers(document: object) -> dict[str, str]:
    if not isinstance(document, dict) or not isinstance(document.get("layers"), dict):
        raise ValueError("not a quantization plan: it has no 'layers'")
    if (version := document.get("format_version")) != _FORMAT_VERSION:
        raise ValueError(f"format_version is {version!r}, but this tare reads {_FORMAT_VERSION}")
    return {name: _native.scheme_name(str(each)) for name, each in document["layers"].items()}
