"""What quantization gains in size and speed on this CPU, and what it costs.

See docs/ml/quantized-models.md for whole models, and docs/ml/quantization.md for matrices.
"""

from tare.profiling._generation import GenerationTiming, time_generation
from tare.quantization._analyzer import SpeedAnalyzer
from tare.quantization._matrix import QuantizedMatrix
from tare.quantization._model import Evaluation, evaluate, quantize
from tare.quantization._plan import Plan
from tare.quantization._results import Duration, Estimate, SchemeComparison, Speedup
from tare.quantization._scheme import QScheme

__all__ = [
    "Duration",
    "Estimate",
    "Evaluation",
    "GenerationTiming",
    "Plan",
    "QScheme",
    "QuantizedMatrix",
    "SchemeComparison",
    "SpeedAnalyzer",
    "Speedup",
    "evaluate",
    "quantize",
    "time_generation",
]
