"""Shortens the import of TensorFlow, in each Python that a test starts.

tests/conftest.py puts this folder on PYTHONPATH. Benchmarks never see it.
"""

import gc
import sys


class ScipyHider:
    """Keras 3 imports much of SciPy wherever it finds it, and needs none of it."""

    @staticmethod
    def find_spec(name, *_):
        if name == "tensorflow.python":
            sys.modules.setdefault("scipy", None)


sys.meta_path.insert(0, ScipyHider)
gc.set_threshold(200_000)  # An import makes many objects and hardly any garbage.
