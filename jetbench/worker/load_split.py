"""Splits a load into its parts while it runs, by timing a few of the loaders' own steps."""

import collections
import contextlib
import functools
import sys
import time
from typing import Any, Callable, Dict, Iterator, List, Tuple

_TF = "tensorflow.python."
_H5_MODULES = (
    _TF + "keras.saving.hdf5_format",
    "keras.saving.hdf5_format",
    "keras.saving.legacy.hdf5_format",
    "keras.src.saving.legacy.hdf5_format",
    "keras.src.legacy.saving.legacy_h5_format",
    "tf_keras.src.saving.legacy.hdf5_format",
)
_ARCHIVE_MODULES = ("keras.saving.saving_lib", "keras.src.saving.saving_lib")

# Part, module, attribute. Those that this TensorFlow lacks are passed over.
_STEPS: List[Tuple[str, str, str]] = [
    ("read", _TF + "lib.io.file_io", "FileIO.read"),
    ("read", "h5py", "Dataset.__array__"),
    ("read", "h5py", "Dataset.__getitem__"),
    ("parse", _TF + "saved_model.loader_impl", "parse_saved_model"),
    ("parse", _TF + "saved_model.loader_impl", "_parse_saved_model"),
    ("restore", _TF + "saved_model.load", "Loader._restore_checkpoint"),
    ("restore", _TF + "saved_model.load_v1_in_v2", "_EagerSavedModelLoader.restore_variables"),
    ("restore", _TF + "saved_model.loader_impl", "SavedModelLoader.restore_variables"),
    *(("restore", module, "load_weights_from_hdf5_group") for module in _H5_MODULES),
    *(("restore", module, "_load_state") for module in _ARCHIVE_MODULES),
]


class LoadSplit:
    """Seconds by part. A step inside another counts only towards its own part."""

    def __init__(self) -> None:
        self.seconds: Dict[str, float] = collections.defaultdict(float)
        self._inner_s = [0.0]

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with contextlib.ExitStack() as undo:
            for part, module, path in _STEPS:
                *classes, name = path.split(".")
                owner = sys.modules.get(module)
                for class_name in classes:
                    owner = getattr(owner, class_name, None)
                if owner is not None and hasattr(owner, name):
                    undo.callback(setattr, owner, name, getattr(owner, name))
                    setattr(owner, name, self._timed(part, getattr(owner, name)))
            yield

    def _timed(self, part: str, step: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(step)
        def timed(*arguments: Any, **keywords: Any) -> Any:
            self._inner_s.append(0.0)
            start = time.perf_counter()
            try:
                return step(*arguments, **keywords)
            finally:
                elapsed = time.perf_counter() - start
                self.seconds[part] += elapsed - self._inner_s.pop()
                self._inner_s[-1] += elapsed

        return timed
