import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tare import _native
from tare._text import Printable
from tare.checkpointing._chain import Chain, Size, budget_text
from tare.core._run import Run, run_from_json
from tare.profiling._calls import _require_at_least


class Step(NamedTuple):
    op: str  # "forward", "record", "backward" or "free"
    layer: int  # from 1


@dataclass(frozen=True, kw_only=True)
class Schedule:
    policy: str
    seconds: float
    recompute_seconds: float
    recompute_count: int
    peak_bytes: int
    steps: Sequence[Step] | None = field(repr=False)  # None in a trade-off


def _read_schedule(data: dict[str, Any] | None) -> Schedule | None:
    if not data or "policy" not in data:
        return None
    figures = ("policy", "seconds", "recompute_seconds", "recompute_count", "peak_bytes")
    steps = tuple(Step(**step) for step in data["steps"]) if "steps" in data else None
    return Schedule(**{name: data[name] for name in figures}, steps=steps)


@dataclass(frozen=True, kw_only=True)
class Choice:
    budget_bytes: int
    optimal: Schedule | None  # None if nothing fits
    usual: Schedule | None  # the policy asked for, or else the best usual one that fits

    @property
    def feasible(self) -> bool:
        return self.optimal is not None


def _read_choice(data: dict[str, Any]) -> dict[str, Any]:
    return {
        "budget_bytes": data["budget_bytes"],
        "optimal": _read_schedule(data),
        "usual": _read_schedule(data.get("usual")),
    }


@dataclass(frozen=True, kw_only=True)
class _Planned(Printable):
    chain: Chain = field(repr=False)
    _handle: "_native._Plan" = field(repr=False, compare=False)

    def to_run(self, name: str = "chain") -> Run:
        return run_from_json(_native.plan_to_run(self._handle, name))

    def __str__(self) -> str:
        return _native.report_plan(self._handle).rstrip()


@dataclass(frozen=True, kw_only=True)
class Plan(_Planned, Choice):
    """The schedules for one budget."""


@dataclass(frozen=True, kw_only=True)
class TradeOff(_Planned):
    curve: tuple[Choice, ...]  # from the least budget that fits, up to store-all


def plan(
    chain: Chain,
    budget: Size | None = None,
    *,
    policy: str | None = None,
    slots: int | None = None,
) -> Plan:
    """The fastest nested schedule within `budget`: bytes, or text such as "2GiB" or "50%".

    `policy` is "none", "every:N", "layers:I,J", "sequential:N" or "sqrt". Its peak is the default
    budget.
    """
    if budget is None and policy is None:
        raise ValueError("give a budget or a policy; trade_off shows a range of budgets")
    handle, data = _planned(chain, None if budget is None else budget_text(budget), policy, slots)
    return Plan(chain=chain, _handle=handle, **_read_choice(data))


def trade_off(chain: Chain, *, slots: int | None = None) -> TradeOff:
    """How time trades against memory."""
    handle, data = _planned(chain, None, None, slots)
    curve = tuple(Choice(**_read_choice(row)) for row in data["curve"])
    return TradeOff(chain=chain, _handle=handle, curve=curve)


def _planned(
    chain: Chain, budget: str | None, policy: str | None, slots: int | None
) -> "tuple[_native._Plan, dict[str, Any]]":
    _require_at_least(1, slots=slots)
    handle = _native.new_plan(budget, policy, slots or 0, chain.to_json())
    return handle, json.loads(_native.plan_to_json(handle))
