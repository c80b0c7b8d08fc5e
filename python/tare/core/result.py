"""calibrax's path to these names of `tare.core`."""

from tare.core import BenchmarkResult

__all__ = ["BenchmarkResult"]
