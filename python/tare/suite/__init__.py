"""Suites of benchmarks, which `python -m tare FILE` runs. See docs/measure/suites.md."""

from tare.suite._bench import Bench
from tare.suite._registry import benchmark

__all__ = ["Bench", "benchmark"]
