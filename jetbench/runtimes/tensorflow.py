"""TensorFlow itself, with XLA, mixed precision and TF-TRT."""

from typing import Any, Optional

from jetbench.models import Format
from jetbench.models.keras_files import is_archive, is_h5
from jetbench.runtimes.description import ORIGINAL, Candidate, Conditions, Form, Need, Runtime
from jetbench.stack.versions import numbers

KERAS_FORMATS = ("h5", "keras")
_FIRST_WITH_TENSOR_CORES = [7, 0]
_KERAS = ("tf_keras", "tf.function")
_FORMATS = (
    Format("saved_model", "SavedModel", "tf_signature", "signature"),
    Format("h5", "Keras H5", *_KERAS, "H5", (".h5", ".hdf5"), is_h5, needs_its_ending=True),
    Format(
        "keras", "Keras archive", *_KERAS, ".keras", (".keras",), is_archive, needs_its_ending=True
    ),
    Format(
        "graph_def",
        "frozen GraphDef",
        "tf_frozen",
        "frozen-graph",
        "frozen .pb",
        (".pb",),
        protobuf_field=1,
    ),
)


def needs_tensorflow_model(at: Conditions) -> Optional[str]:
    if all(at.model_format != each.name for each in _FORMATS):
        return "it is made from a TensorFlow model"
    is_2 = numbers(at.installed.stack.get("tensorflow", {}).get("version")) >= (2,)
    return None if is_2 else "converting needs TensorFlow 2; `jetbench prepare` does it elsewhere"


def _keras_model(at: Conditions) -> Optional[str]:
    return None if at.model_format in KERAS_FORMATS else "it is for Keras models"


def _on_the_gpu(at: Conditions) -> Optional[str]:
    return None if at.device == "gpu" else at.lacks_gpu() or "TensorFlow does not use the GPU"


def _tensor_cores(at: Conditions) -> Optional[str]:
    has_them = (at.installed.gpu or {}).get("capability", []) >= _FIRST_WITH_TENSOR_CORES
    return None if has_them else "TensorFlow mixes precision only from compute capability 7.0"


def _built_with_tf_trt(at: Conditions) -> Optional[str]:
    lacks_it = at.installed.stack.get("tensorflow", {}).get("is_tensorrt_build") is False
    return "this TensorFlow was built without TF-TRT" if lacks_it else None


def _candidate(
    rank: int, name: str, form: str, loader: str, *more: Need, **fields: Any
) -> Candidate:
    return Candidate(name, form, loader, rank, (needs_tensorflow_model, *more), **fields)


def _tf_trt(rank: int, name: str, precision: str) -> Candidate:
    needs = (_on_the_gpu, _built_with_tf_trt)
    return _candidate(rank, name, name, "tf_trt", *needs, precision=precision, has_engine=True)


_MIXED: Any = {"precision": "half", "settings": {"mixed_precision": True}}
RUNTIME = Runtime(
    "tensorflow",
    order=1,
    formats=_FORMATS,
    forms={
        "serving": Form("serving", ORIGINAL, hides_gpu=True),
        "frozen": Form("frozen", "serving"),
        "tf-trt-fp32": Form("tf_trt", "serving", {"precision": "FP32"}, is_build=True),
        "tf-trt-fp16": Form("tf_trt", "serving", {"precision": "FP16"}, is_build=True),
    },
    candidates=(
        _candidate(10, "tf.function", ORIGINAL, "tf_keras", _keras_model, splits=False),
        _candidate(52, "serving-only", "serving", "tf_signature", splits=False),
        _candidate(50, "frozen", "frozen", "tf_frozen"),
        _candidate(
            51, "frozen-quick-start", "frozen", "tf_frozen", settings={"already_optimised": True}
        ),
        _tf_trt(25, "tf-trt-fp16", "half"),
        _tf_trt(26, "tf-trt-fp32", "full"),
        _candidate(
            53, "mixed-precision", "frozen", "tf_frozen", _on_the_gpu, _tensor_cores, **_MIXED
        ),
        _candidate(70, "xla", "serving", "tf_signature", settings={"xla": True}),
    ),
    tracer="session",
    if_missing={"tensorflow": "tensorflow"},
)
