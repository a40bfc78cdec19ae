"""What a candidate may need. Each function says why it is not met, or gives None."""

from typing import Callable, NamedTuple, Optional

from jetbench.record import Facts
from jetbench.runtimes.installed import Survey
from jetbench.stack.versions import numbers

_FIRST_WITH_TENSOR_CORES = [7, 0]
_OLDEST_TENSORRT_FOR_POLYGRAPHY = (8, 5)  # Of any release on PyPI.
_INSTALL = "is not installed; --install puts it in a private folder"


class Situation(NamedTuple):
    survey: Survey
    model_format: str
    device: str  # Where the original ran.
    has_user_inputs: bool

    @property
    def tensorflow(self) -> Facts:
        facts: Facts = self.survey.stack.get("tensorflow", {})
        return facts


Need = Callable[[Situation], Optional[str]]


def keras_model(at: Situation) -> Optional[str]:
    return None if at.model_format in ("h5", "keras") else "it is for Keras models"


def tensorflow_model(at: Situation) -> Optional[str]:
    if at.model_format in ("tflite", "onnx"):
        return "it is made from a TensorFlow model"
    is_2 = numbers(at.tensorflow.get("version", "0")) >= (2,)
    return None if is_2 else "converting needs TensorFlow 2"


def onnx_model(at: Situation) -> Optional[str]:
    if at.model_format == "onnx":
        return None
    return tensorflow_model(at) or (None if at.survey.has("tf2onnx") else f"tf2onnx {_INSTALL}")


def user_inputs(at: Situation) -> Optional[str]:
    return None if at.has_user_inputs else "it is calibrated on real inputs; give --input"


def gpu(at: Situation) -> Optional[str]:
    return None if at.survey.facts.get("gpu") else "the CUDA driver shows no GPU"


def tensorflow_gpu(at: Situation) -> Optional[str]:
    return None if at.device == "gpu" else gpu(at) or "TensorFlow does not use the GPU"


def tensor_cores(at: Situation) -> Optional[str]:
    capability = (at.survey.facts.get("gpu") or {}).get("capability", [0, 0])
    has_them = capability >= _FIRST_WITH_TENSOR_CORES
    return None if has_them else "TensorFlow mixes precision only from compute capability 7.0"


def tf_trt(at: Situation) -> Optional[str]:
    lacks_it = at.tensorflow.get("is_tensorrt_build") is False
    return "this TensorFlow was built without TF-TRT" if lacks_it else None


def tensorrt(at: Situation) -> Optional[str]:
    facts = at.survey.facts
    if "tensorrt" not in facts:
        why = facts.get("tensorrt_error", "a venv needs --system-site-packages to see JetPack's")
        return f"this Python cannot import tensorrt ({why})"
    is_old = numbers(facts["tensorrt"]) < _OLDEST_TENSORRT_FOR_POLYGRAPHY
    if is_old and not at.survey.is_own("polygraphy"):
        return (
            f"PyPI has no Polygraphy for TensorRT {facts['tensorrt']}; install the one in "
            "tools/Polygraphy of that release's source"
        )
    return None if at.survey.has("polygraphy") else f"Polygraphy {_INSTALL}"


def onnx_provider(name: str) -> Need:
    def need(at: Situation) -> Optional[str]:
        facts = at.survey.facts
        if "onnxruntime" not in facts:
            return str(facts.get("onnxruntime_error", f"ONNX Runtime {_INSTALL}"))
        has_it = f"{name}ExecutionProvider" in facts["onnxruntime"]
        return None if has_it else f"this ONNX Runtime has no {name} provider"

    return need
