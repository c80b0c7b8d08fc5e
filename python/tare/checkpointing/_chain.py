import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tare import _native
from tare._files import StrPath, write_atomically
from tare._record import Record
from tare._text import Printable, quantity, table

Size = int | float | str


@dataclass(frozen=True, kw_only=True)
class Layer(Record):
    name: str = ""
    forward_seconds: float
    backward_seconds: float
    output_bytes: int
    saved_bytes: int  # what its backward needs besides its input and output


@dataclass(frozen=True, kw_only=True)
class Chain(Record, Printable):
    """The planner's input. Its file is what `tare checkpoint` reads."""

    input_bytes: int
    workspace_bytes: int = 0  # set aside for the temporaries of whichever layer runs
    layers: Sequence[Layer]

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", tuple(self.layers))
        _ = self._figures  # which checks the numbers

    @cached_property
    def _figures(self) -> tuple[float, int, int]:
        return _native.describe_chain(self.to_json())

    @property
    def store_all_seconds(self) -> float:
        return self._figures[0]

    @property
    def store_all_bytes(self) -> int:
        return self._figures[1]

    @property
    def min_budget_bytes(self) -> int:
        return self._figures[2]

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1) + "\n"

    def save(self, filepath: StrPath) -> None:
        write_atomically(filepath, self.to_json())

    @classmethod
    def load(cls, filepath: StrPath) -> "Chain":
        return cls.from_dict(json.loads(_native.load_chain(os.fsencode(filepath))))

    def __str__(self) -> str:
        rows = [
            (
                f"{number} {layer.name}",
                quantity(layer.forward_seconds, "s"),
                quantity(layer.backward_seconds, "s"),
                quantity(layer.output_bytes, "B"),
                quantity(layer.saved_bytes, "B"),
            )
            for number, layer in enumerate(self.layers, 1)
        ]
        return (
            f"{table([('layer', 'forward', 'backward', 'output', 'saved'), *rows])}\n"
            f"With {quantity(self.input_bytes, 'B')} of input and "
            f"{quantity(self.workspace_bytes, 'B')} of workspace, storing everything takes "
            f"{quantity(self.store_all_bytes, 'B')}. The least that fits is "
            f"{quantity(self.min_budget_bytes, 'B')}."
        )


def budget_text(budget: Size) -> str:
    if isinstance(budget, float) and 0 < budget <= 1:
        raise ValueError(f"a budget of {budget} is in bytes: for a share, write '{budget:.0%}'")
    return budget if isinstance(budget, str) else str(int(budget))
