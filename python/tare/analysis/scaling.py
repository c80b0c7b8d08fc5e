"""How a cost grows with the size of the problem. See docs/analyze/ranking.md."""

from collections.abc import Iterable

from tare import _native
from tare._arrays import pack
from tare.core._ranking import ScalingLaw


def scaling_fit(sizes: Iterable[float], values: Iterable[float]) -> ScalingLaw:
    """Fits a power law to the pairs that are positive and finite. It takes three distinct sizes."""
    coefficient, exponent, lower, upper, r_squared, dropped, complexity = _native.fit_scaling(
        pack(sizes), pack(values)
    )
    return ScalingLaw(
        coefficient=coefficient,
        exponent=round(exponent, 4),
        r_squared=round(r_squared, 6),
        complexity=complexity,
        exponent_lower=round(lower, 4),
        exponent_upper=round(upper, 4),
        dropped=dropped,
    )
