"""calibrax's path to these names of `tare.monitoring`."""

from tare.monitoring import (
    PipelineExecution,
    PipelineHealth,
    PipelineHealthReport,
    PipelineStats,
    ProductionMonitor,
)

__all__ = [
    "PipelineExecution",
    "PipelineHealth",
    "PipelineHealthReport",
    "PipelineStats",
    "ProductionMonitor",
]
