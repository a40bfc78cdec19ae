"""Find out why TensorFlow is slow on a Jetson. docs/api.md describes these names."""

import importlib
import sys
from types import ModuleType
from typing import Any, List

from jetbench.version import __version__

_NAMES_BY_MODULE = {
    "api.diagnosis": "doctor explain snapshot",
    "api.measuring": "load_time infer inspect",
    "api.watching": "watch",
    "api.tuning": "tune_model prepare",
    "api.fixing": "fix_machine undo_fix tune_power_modes",
    "api.comparing": "compare",
    "api.nightly": "run read_history baseline export_history import_history History",
    "api.reporting": "write_report",
    "record": "Record Result Metric Finding",
    "record.reading": "read_record",
    "measure.observer": "Observer",
    "errors": "InputError",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = ["__version__", *_HOMES]  # noqa: PLE0604


class _Package(ModuleType):
    """Imports a name at its first use, so that `doctor --quick` loads only the doctor."""

    def __getattr__(self, name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'jetbench' has no attribute {name!r}")
        return getattr(importlib.import_module(f"jetbench.{_HOMES[name]}"), name)

    def __dir__(self) -> List[str]:
        return sorted({*super().__dir__(), *_HOMES})


sys.modules[__name__].__class__ = _Package  # Python 3.6 has no module-level __getattr__.
