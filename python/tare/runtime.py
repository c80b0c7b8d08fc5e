"""Switches for the whole process.

`tare.runtime.cuda_event_timers = False` makes every call of every timer a no-op, with or without
a GPU. It starts as True, unless the environment has TARE_TIMERS=0.
"""

import sys
from types import ModuleType

from tare import _native

# The property below takes precedence. unittest.mock.patch needs this entry to restore the switch.
cuda_event_timers: bool = _native.timers_enabled()


class _Runtime(ModuleType):
    """The switch lives in the C library, so assigning to it must be a call."""

    @property
    def cuda_event_timers(self) -> bool:
        return _native.timers_enabled()

    @cuda_event_timers.setter
    def cuda_event_timers(self, enabled: object) -> None:
        _native.set_timers_enabled(bool(enabled))
        vars(self)["cuda_event_timers"] = bool(enabled)


sys.modules[__name__].__class__ = _Runtime
