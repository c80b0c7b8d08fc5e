"""A signal's exception ends a long call. Each would take minutes, or never end, if it did not."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
import tare
from tare.core import Run
from tare.statistics import StatisticalAnalyzer
from tare.storage import Store


class Rang(Exception):
    pass


@contextmanager
def interrupted(after_s=0.2):
    def ring(*_):
        raise Rang

    before, began = signal.signal(signal.SIGALRM, ring), time.monotonic()
    signal.setitimer(signal.ITIMER_REAL, after_s)
    try:
        with pytest.raises(Rang):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert time.monotonic() - began < 60


def test_a_bootstrap():
    with interrupted():
        StatisticalAnalyzer(bootstrap_resamples=10**7).bootstrap_ci(range(50_000))


def test_a_wait_for_a_store(tmp_path):
    store, run = Store(tmp_path), tare.time_calls(dict).to_run()
    store.save(tare.time_calls(list).to_run())
    # SQLite's locks do not exclude another copy of it in the same process.
    hold = "import sqlite3, sys; d = sqlite3.connect(sys.argv[1]); d.execute('BEGIN IMMEDIATE')"
    command = sys.executable, "-uc", f"{hold}; print(); sys.stdin.read()", store.database
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with interrupted():
            store.save(run)
    store.save(run)
    assert isinstance(store.latest(), Run)
