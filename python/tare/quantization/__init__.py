"""What quantization gains in speed on this CPU, and loses in error. See docs/ml/quantization.md."""

from tare.quantization._analyzer import SpeedAnalyzer
from tare.quantization._matrix import QuantizedMatrix
from tare.quantization._results import Duration, Estimate, SchemeComparison, Speedup
from tare.quantization._scheme import QScheme

__all__ = [
    "Duration",
    "Estimate",
    "QScheme",
    "QuantizedMatrix",
    "SchemeComparison",
    "SpeedAnalyzer",
    "Speedup",
]
