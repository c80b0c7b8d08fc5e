import os
import threading
from contextlib import AbstractContextManager


class Lock:
    """`with lock.held():` is reentrant. The child of a fork gets a lock of its own, since the
    thread that held the parent's does not exist there."""

    def __init__(self) -> None:
        self._by_process: dict[int, threading.RLock] = {}

    def held(self) -> AbstractContextManager[object]:
        return self._by_process.setdefault(os.getpid(), threading.RLock())
