"""What a memory analysis found."""

import math
from dataclasses import dataclass, field

from tare._record import Record
from tare._text import Printable
from tare.core._run import Run


class Suggestion(str):
    """Advice in words, with a stable `code` and the `bytes` in `pool` that it rests on."""

    code: str
    pool: str
    bytes: float

    def __new__(
        cls, text: str, code: str = "", pool: str = "", size: float = math.nan
    ) -> "Suggestion":
        self = super().__new__(cls, text)
        self.code, self.pool, self.bytes = code, pool, size
        return self


@dataclass(frozen=True, kw_only=True)
class StageMemory(Record):
    """Counted from the level at which it began. NaN where no such call entered it."""

    name: str  # "outer/inner"
    entries: int  # over all calls
    peak_bytes: float  # in the first call
    retained_bytes: float
    later_peak_bytes: float  # the highest in the other calls
    later_retained_bytes: float  # in the last one


@dataclass(frozen=True, kw_only=True)
class PoolMemory(Record):
    """The host's memory, or one device's. Peaks and retention are as for a stage."""

    name: str
    source: str
    baseline_bytes: float
    free_bytes: float
    peak_bytes: float
    retained_bytes: float
    later_peak_bytes: float
    later_retained_bytes: float
    peaks_are_exact: bool  # otherwise they are lower bounds
    garbage_bytes: float  # of the last call, which only the collector released
    kept_bytes: tuple[float, ...] = field(repr=False)  # after each call, over the baseline
    trend: str  # "steady", "cache", "leak" or "unknown"
    growth_bytes: float  # per call, with its 95% interval
    growth_lower_bytes: float
    growth_upper_bytes: float
    stages: dict[str, StageMemory]


@dataclass(frozen=True, kw_only=True)
class MemoryAnalysis(Record, Printable):
    """The first five fields are of the host and the first call. An MB is 2**20 bytes."""

    baseline_memory_mb: float
    peak_memory_mb: float
    peak_usage_mb: float
    retained_memory_mb: float
    memory_efficiency: float  # the share of the peak usage that was released
    suggestions: tuple[str, ...] = ()  # each is a Suggestion
    calls: int = 1
    growth_per_call_mb: float = math.nan  # on the host
    pools: dict[str, PoolMemory] = field(default_factory=dict, repr=False)
    warnings: tuple[str, ...] = ()
    run: Run | None = field(default=None, repr=False)
    text: str = field(default="", repr=False)

    @property
    def leaks(self) -> bool:
        return any(pool.trend == "leak" for pool in self.pools.values())

    @property
    def stages(self) -> dict[str, StageMemory]:
        """On the host."""
        return self.pools["host"].stages if self.pools else {}

    def to_run(self) -> Run:
        if self.run is None:
            raise ValueError("only an analysis that was measured has a Run")
        return self.run

    def __str__(self) -> str:
        return self.text or repr(self)
