"""A TensorRT engine, run through Polygraphy."""

from pathlib import Path
from typing import Optional

import numpy as np
import tensorrt
from polygraphy.backend.trt import TrtRunner, engine_from_bytes

from .base import Arrays, BaseModel, Settings


class Model(BaseModel):
    device = "gpu"

    @classmethod
    def tensorrt_version(cls) -> Optional[str]:
        return str(tensorrt.__version__)

    def __init__(self, path: str, settings: Settings) -> None:
        self._runner = TrtRunner(engine_from_bytes(Path(path).read_bytes()))
        self._runner.activate()
        # Before version 10, TensorRT takes int64 inputs as int32.
        self._dtypes = {name: t.dtype for name, t in self._runner.get_input_metadata().items()}

    def __call__(self, feed: Arrays) -> Arrays:
        feed = {
            name: np.ascontiguousarray(feed[name], dtype) for name, dtype in self._dtypes.items()
        }
        results = self._runner.infer(feed, check_inputs=False)
        # The runner writes the next call's results into the same buffers.
        return {name: np.array(array) for name, array in results.items()}
