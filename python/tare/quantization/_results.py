"""Results that are the plain numbers a caller expects, with what stands behind them attached."""

from tare._text import Printable
from tare.core._point import Point
from tare.core._run import Run
from tare.profiling import CallTiming
from tare.quantization._scheme import QScheme


class Duration(float):
    """Seconds in all."""

    timing: CallTiming  # each call


class Estimate(float):
    """A speed-up over fp32 that follows from a calibration on other shapes."""

    is_estimate = True
    time_sec: float  # of one product

    def __repr__(self) -> str:
        return f"about {self:.2f}× (an estimate)"


class Speedup(float):
    """A measured speed-up over fp32."""

    is_estimate = False
    lower: float  # of the 95% interval
    upper: float
    time_sec: float  # of one product
    relative_error: float | None
    weight_bytes: float
    projected_duration: float | None
    projected_throughput: float | None

    def __repr__(self) -> str:
        return f"{self:.2f}× ({self.lower:.2f} to {self.upper:.2f})"


class SchemeComparison(dict[QScheme, Speedup], Printable):
    """The ten schemes. Its Run has fp32 too."""

    run: Run

    def to_run(self) -> Run:
        return self.run

    def __str__(self) -> str:
        return str(self.run)


def read_comparison(run: Run) -> SchemeComparison:
    points = {point.tags["scheme"]: point for point in run.points}
    comparison = SchemeComparison({scheme: _read_speedup(points[scheme]) for scheme in QScheme})
    comparison.run = run
    return comparison


def _read_speedup(point: Point) -> Speedup:
    values, metric = (
        {name: each.value for name, each in point.metrics.items()},
        point.metrics["speedup"],
    )
    speedup = Speedup(metric.value)
    speedup.lower, speedup.upper = metric.lower or metric.value, metric.upper or metric.value
    speedup.time_sec, speedup.weight_bytes = values["time"], values["weight_bytes"]
    speedup.relative_error = values.get("relative_error")
    speedup.projected_duration = values.get("projected_time")
    speedup.projected_throughput = values.get("projected_throughput")
    return speedup
