"""calibrax's path to these names of `tare.monitoring`."""

from tare.monitoring import ProductionMonitor

__all__ = ["ProductionMonitor"]
