"""Find out why TensorFlow is slow on a Jetson. docs/api.md describes these names."""

from jetbench.api.diagnosis import doctor, explain, snapshot
from jetbench.api.measuring import infer, inspect, load_time, watch
from jetbench.errors import InputError
from jetbench.measure.observer import Observer
from jetbench.record import Finding, Metric, Record, Result
from jetbench.version import __version__

__all__ = [
    "Finding",
    "InputError",
    "Metric",
    "Observer",
    "Record",
    "Result",
    "__version__",
    "doctor",
    "explain",
    "infer",
    "inspect",
    "load_time",
    "snapshot",
    "watch",
]
