"""Finds the INT8 ranges of an ONNX file on real inputs, which trtexec cannot do."""

import contextlib
import os
import sys
import traceback
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional

import numpy as np

from .cuda_memory import DeviceBuffer
from .samples import each_sample
from .tensorrt_bindings import bindings, logger, numpy_type


def calibrate(onnx: str, samples: str, ranges: str, workspace_bytes: int) -> int:
    """Writes the file `ranges`. Gives a status as subprocess does; CUDA must not have started.

    TensorRT calibrates only as the first step of a build. So that is done in a child, which
    leaves once it has the ranges, and takes its GPU memory with it.
    """
    child = os.fork()
    if not child:
        with _ending_on_errors():
            _start_a_build(onnx, samples, ranges, workspace_bytes)
    status = os.waitpid(child, 0)[1]
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


@contextlib.contextmanager
def _ending_on_errors() -> Iterator[None]:
    """TensorRT would take an error in a callback for the end of the inputs."""
    try:
        yield
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)


def _start_a_build(onnx: str, samples: str, ranges: str, workspace_bytes: int) -> None:
    """It never returns."""
    tensorrt = bindings()
    builder = tensorrt.Builder(logger())
    network = builder.create_network(
        1 << int(tensorrt.NetworkDefinitionCreationFlag.EXPLICIT_BATCH)
    )
    parser = tensorrt.OnnxParser(network, logger())
    if not parser.parse(Path(onnx).read_bytes()):
        raise RuntimeError(f"Failed to parse onnx file: {parser.get_error(0)}")
    config = builder.create_builder_config()
    if hasattr(config, "set_memory_pool_limit"):
        config.set_memory_pool_limit(tensorrt.MemoryPoolType.WORKSPACE, workspace_bytes)
    else:
        config.max_workspace_size = workspace_bytes
    config.set_flag(tensorrt.BuilderFlag.INT8)
    inputs = map(network.get_input, range(network.num_inputs))
    calibrator = _calibrator(
        samples, {each.name: numpy_type(each.dtype) for each in inputs}, ranges
    )
    config.int8_calibrator = calibrator
    build = getattr(builder, "build_serialized_network", None) or builder.build_engine
    build(network, config)
    raise RuntimeError("TensorRT did not calibrate the network.")


def _calibrator(samples: str, dtypes: Dict[str, Any], ranges: str) -> Any:
    # The kind that trtexec reads, and the only one that the DLA takes.
    base: Any = bindings().IInt8EntropyCalibrator2
    feeds, buffers = each_sample(samples), {}

    class Calibrator(base):
        def __init__(self) -> None:
            base.__init__(self)

        def get_batch_size(self) -> int:
            return 1  # The batch is part of the network's shapes.

        def get_batch(self, names: List[str]) -> Optional[List[Optional[int]]]:
            with _ending_on_errors():
                feed = next(feeds, None)
                if feed is None:
                    return None
                for name in names:
                    array = np.asarray(feed[name], dtypes[name], "C")
                    buffers[name] = DeviceBuffer(array.nbytes)
                    buffers[name].write(array)
                return [buffers[name].address for name in names]

        def read_calibration_cache(self) -> None:
            return None

        def write_calibration_cache(self, cache: Any) -> None:
            with _ending_on_errors():
                Path(ranges).write_bytes(cache)
            os._exit(0)

    return Calibrator()
