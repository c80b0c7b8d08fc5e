"""Gates for continuous integration. See docs/checking.md."""

from tare.ci.guard import CIGuard, GuardResult

__all__ = ["CIGuard", "GuardResult"]
