"""Shortens the import of TensorFlow, in each Python that a test starts.

tests/conftest.py puts this folder on PYTHONPATH. Benchmarks never see it.
"""

import gc
import os
import sys

AT_START = dict(os.environ), list(sys.path)


class BeforeTensorflow:
    @staticmethod
    def find_spec(name, *_):
        if name != "tensorflow.python":
            return
        sys.modules.setdefault("scipy", None)  # Keras 3 imports much of it, and needs none.
        if sys.argv[0].endswith("/worker/start.py"):
            import forked_workers

            forked_workers.hand_over(*AT_START)


sys.meta_path.insert(0, BeforeTensorflow)
gc.set_threshold(200_000)  # An import makes many objects and hardly any garbage.
