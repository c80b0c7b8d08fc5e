import sys
import time

from tare import _native

_WIDTH = 20
_LOG_PERIOD_SEC = 10


class Progress:
    """A bar on standard error. In a log, it is a line now and then."""

    def __init__(self, steps: int, visible: bool) -> None:
        self._steps, self._done, self._visible = steps, -1, visible
        self._began = self._logged = time.monotonic()
        self._redraws = visible and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._length = 0

    def step(self, task: str) -> None:
        """Begins the next one."""
        now, self._done = time.monotonic(), min(self._done + 1, self._steps - 1)
        if not self._visible or not (self._redraws or now - self._logged >= _LOG_PERIOD_SEC):
            return
        filled = round(_WIDTH * self._done / self._steps)
        left = round((now - self._began) * (self._steps / self._done - 1)) if self._done else None
        estimate = "" if left is None else f", about {left // 60}:{left % 60:02} left"
        line = f"{'█' * filled:░<{_WIDTH}} {self._done / self._steps:.0%}{estimate}  {task}"
        self._write(_native.escape_for_terminal(line)[:79])
        self._logged = now

    def close(self) -> None:
        if self._redraws:
            self._write("")

    def _write(self, line: str) -> None:
        print(
            line.ljust(self._length),
            end="\r" if self._redraws else "\n",
            file=sys.stderr,
            flush=True,
        )
        self._length = len(line) if self._redraws else 0
