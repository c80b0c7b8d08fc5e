"""CI gates and bisection. See docs/analyze/checking.md and docs/measure/versions.md."""

from tare.ci.bisection import BisectionEngine, BisectionResult
from tare.ci.guard import CIGuard, GuardResult

__all__ = ["BisectionEngine", "BisectionResult", "CIGuard", "GuardResult"]
