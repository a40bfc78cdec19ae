"""The names of the `tensorrt` package."""

from . import building, runtime
from .facts import BOARD, abort

if BOARD.aborts_on_import:
    abort()
if BOARD.import_error:
    raise ImportError(BOARD.import_error)

__version__ = BOARD.version
_NAMES = {**runtime.NAMES, **building.NAMES}
__all__ = list(_NAMES)
globals().update(_NAMES)
