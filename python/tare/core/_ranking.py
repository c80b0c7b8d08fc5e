from dataclasses import dataclass

from tare._record import Record, optional
from tare._text import Printable


@dataclass(frozen=True, kw_only=True)
class RankEntry(Record):
    """A contender's place at one benchmark. What depends on unknown noise is None."""

    label: str
    value: float
    rank: int  # shared by equal values
    is_best: bool
    delta_from_best: float  # in percent; 0.0 if the best is 0, where only `ratio` can say
    name: str | None = optional(None)  # of the benchmark, unless names are what is ranked
    scenario: str | None = optional(None)
    tags: dict[str, str] = optional({})
    unit: str = optional("")
    ratio: float | None = optional(None)  # how many times worse than the best
    standard_error: float | None = optional(None)
    tied_with_best: bool | None = optional(None)
    tied_with_previous: bool | None = optional(None)
    p_value: float | None = optional(None)  # against the best, adjusted for every pair


@dataclass(frozen=True, kw_only=True)
class ScalingLaw(Record, Printable):
    """value = coefficient * size ** exponent"""

    coefficient: float
    exponent: float
    r_squared: float
    complexity: str  # "unknown" if the fit is too poor to say
    exponent_lower: float | None = optional(None)  # with the next, a 95% interval
    exponent_upper: float | None = optional(None)
    dropped: int = optional(0)  # pairs that were not positive and finite

    def __str__(self) -> str:
        parts = [f"{self.complexity}: {self.coefficient:.4g} * n^{self.exponent:.2f}"]
        if self.exponent_lower is not None and self.exponent_upper is not None:
            parts.append(f"exponent {self.exponent_lower:.2f} to {self.exponent_upper:.2f}")
        parts.append(f"R² {self.r_squared:.3f}")
        if self.dropped:
            parts.append(f"{self.dropped} dropped")
        return ", ".join(parts)
