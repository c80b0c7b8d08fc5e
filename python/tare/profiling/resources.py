"""calibrax's path to these names of `tare.profiling`."""

from tare.profiling import GPUProfilerProtocol, ResourceMonitor, ResourceSample, ResourceSummary

__all__ = ["GPUProfilerProtocol", "ResourceMonitor", "ResourceSample", "ResourceSummary"]
