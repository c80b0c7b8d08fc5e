"""Searching for a plan. The library chooses from estimates, which measurements then correct."""

import math
from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tare import _native
from tare._arrays import pack
from tare._text import quantity
from tare.quantization._plan import Plan

_MOST_TRIES = 5
_CLOSE_ENOUGH = 0.85  # of the limit


class Damage(NamedTuple):
    estimate: float
    upper: float  # of its 95% interval

    @staticmethod
    def of(damage: "_native._Damage") -> "Damage":
        estimate, _, upper, _ = _native.estimate_damage(damage)
        return Damage(estimate, estimate if math.isnan(upper) else upper)


@dataclass(frozen=True)
class SchemeCosts:
    sizes: Mapping[str, int]  # of each layer
    damages: Mapping[str, float]  # an estimate for each layer
    measured: float  # of the whole model


@dataclass(frozen=True)
class Search:
    schemes: Mapping[str, SchemeCosts]
    own_bytes: Mapping[str, int]  # of each layer, if it is left as it is
    model_bytes: int
    measure: Callable[[Plan], Damage]  # on the inputs to choose on
    confirm: Callable[[Plan], Damage]  # on the others

    def size_of(self, plan: Plan) -> int:
        return self.model_bytes + sum(
            self.schemes[scheme].sizes[name] - self.own_bytes[name] for name, scheme in plan.items()
        )

    def _estimate(self, plan: Plan) -> float:
        return sum(self.schemes[scheme].damages[name] for name, scheme in plan.items())

    def _choose(self, max_bytes: float, max_damage: float) -> Plan:
        names, costs = list(self.schemes), self.schemes.values()
        sizes = [
            each
            for name, own in self.own_bytes.items()
            for each in (own, *(cost.sizes[name] for cost in costs))
        ]
        damages = [
            each for name in self.own_bytes for each in (0, *(cost.damages[name] for cost in costs))
        ]
        room = max_bytes - self.model_bytes + sum(self.own_bytes.values())
        chosen = _native.choose_mix(
            (len(self.own_bytes), len(names) + 1), pack(sizes), pack(damages), room, max_damage
        )
        options = zip(self.own_bytes, array("Q", chosen), strict=True)
        return Plan({name: names[option - 1] for name, option in options if option})

    def _singles(self) -> list[tuple[Plan, float]]:
        return [
            (Plan(dict.fromkeys(self.own_bytes, name)), cost.measured)
            for name, cost in self.schemes.items()
        ]

    def find(self, max_bytes: float, limit: float | None) -> Plan | str:
        """A plan, or why there is none."""
        if (least := self.size_of(self._choose(math.inf, math.inf))) > max_bytes:
            return f"the smallest mix of these schemes has {quantity(least, 'B')}"
        fitting = [each for each in self._singles() if self.size_of(each[0]) <= max_bytes]
        if limit is None:
            rivals = [plan for plan, _ in sorted(fitting, key=lambda each: each[1])[:1]]
            return min(
                [self._choose(max_bytes, 0), *rivals], key=lambda plan: self.measure(plan).estimate
            )

        # The smallest scheme that is within the limit by itself is the one to beat.
        rivals = sorted((plan for plan, damage in fitting if damage <= limit), key=self.size_of)[:1]
        allowed, max_bytes = max_bytes, self.size_of(rivals[0]) if rivals else max_bytes
        plan = self._tighten(self._approach(max_bytes, limit), max_bytes, limit)
        for each in (plan, *rivals):
            if self.confirm(each).estimate <= limit:
                return each
        # The rival was within the limit only on the inputs as a whole, so it bounds nothing.
        plan = self._tighten(plan, allowed, limit)
        if (damage := self.confirm(plan).estimate) > limit:
            return f"the least damage that was found is {damage:.2g}"
        return plan

    def _approach(self, max_bytes: float, limit: float) -> Plan:
        """The smallest plan whose interval is within the limit, or else the last that was tried."""
        target, within = limit, []
        for _ in range(_MOST_TRIES):
            plan = self._choose(max_bytes, target)
            upper = self.measure(plan).upper
            within += [plan] if upper <= limit else []
            if _CLOSE_ENOUGH * limit <= upper <= limit or upper == 0:
                break
            target = self._aim(plan, upper, limit)
        return min(within, key=self.size_of, default=plan)

    def _tighten(self, plan: Plan, max_bytes: float, limit: float) -> Plan:
        for _ in range(_MOST_TRIES):
            if (upper := self.confirm(plan).upper) <= limit:
                break
            plan = self._choose(max_bytes, self._aim(plan, upper, limit))
        return plan

    def _aim(self, plan: Plan, upper: float, limit: float) -> float:
        """The estimate at which the interval should end just within the limit."""
        return max(
            self._estimate(plan) * max(limit / upper, 0.01) * (1 + _CLOSE_ENOUGH) / 2, 1e-300
        )
