"""The candidates, and the forms of the model that they run. To add one, add a row."""

from typing import Any, NamedTuple, Optional, Sequence

from jetbench.record import Facts
from jetbench.runtimes import needs
from jetbench.runtimes.needs import Need, Situation

ORIGINAL = "original"


class Form(NamedTuple):
    converter: str  # A module of worker/converters/.
    source: str
    options: Facts = {}
    extra: Optional[str] = None
    only_after: Optional[str] = None  # A form whose failure this one would repeat.


FORMS = {
    "serving": Form("serving", ORIGINAL),
    "frozen": Form("frozen", "serving"),
    "tflite": Form("lite", "serving", {"weights": "float32"}),
    "tflite-fp16": Form("lite", "serving", {"weights": "float16"}, only_after="tflite"),
    "tflite-dynamic": Form("lite", "serving", {"weights": "int8"}, only_after="tflite"),
    "tflite-int8": Form(
        "lite", "serving", {"weights": "int8", "calibrate": True}, only_after="tflite"
    ),
    "onnx": Form("onnx_file", "frozen", extra="tf2onnx"),
    "tensorrt": Form("tensorrt_engine", "onnx", extra="polygraphy"),
    "tf-trt-fp32": Form("tf_trt", "serving", {"precision": "FP32"}),
    "tf-trt-fp16": Form("tf_trt", "serving", {"precision": "FP16"}),
}

# The extra that each loader of worker/runtimes/ runs on. The others run on TensorFlow.
EXTRA_OF_LOADER = {"lite": "litert", "onnx_runtime": "onnxruntime", "tensorrt_engine": "polygraphy"}


class Candidate(NamedTuple):
    name: str
    form: str
    loader: str
    needs: Sequence[Need] = ()
    precision: str = "full"  # full, half or int8
    device: Optional[str] = None  # None: wherever TensorFlow ran the original.
    settings: Facts = {}
    has_engine: bool = False
    batch: Optional[int] = None

    @property
    def runtime(self) -> str:
        by_loader = {"lite": "tflite", "onnx_runtime": "onnx", "tensorrt_engine": "tensorrt"}
        return by_loader.get(self.loader, "tensorflow")

    def obstacle(self, situation: Situation) -> Optional[str]:
        return next(filter(None, (need(situation) for need in self.needs)), None)


def _tensorflow(name: str, form: str, loader: str, *more: Need, **fields: Any) -> Candidate:
    return Candidate(name, form, loader, (needs.tensorflow_model, *more), **fields)


def _tflite(name: str, precision: str, *more: Need) -> Candidate:
    return _tensorflow(name, name, "lite", *more, precision=precision, device="cpu")


def _onnx(name: str, provider: str, *more: Need, **fields: Any) -> Candidate:
    all_needs = (*more, needs.onnx_model, needs.onnx_provider(provider))
    return Candidate(name, "onnx", "onnx_runtime", all_needs, **fields)


def _tf_trt(name: str, precision: str) -> Candidate:
    return _tensorflow(
        name,
        name,
        "tf_trt",
        needs.tensorflow_gpu,
        needs.tf_trt,
        precision=precision,
        has_engine=True,
    )


# Likely winners come early, so that a short time budget is well spent.
CANDIDATES = (
    _tensorflow("tf.function", ORIGINAL, "tf_keras", needs.keras_model),
    _tensorflow("serving-only", "serving", "tf_signature"),
    _tensorflow("frozen", "frozen", "tf_frozen"),
    _tensorflow("frozen-quick-start", "frozen", "tf_frozen", settings={"already_optimised": True}),
    Candidate(
        "tensorrt-fp16",
        "tensorrt",
        "tensorrt_engine",
        (needs.gpu, needs.tensorrt, needs.onnx_model),
        precision="half",
        device="gpu",
        has_engine=True,
    ),
    _tflite("tflite", "full"),
    _onnx("onnx-cuda", "CUDA", needs.gpu, device="gpu"),
    _onnx("onnx-cpu", "CPU", device="cpu"),
    _onnx(
        "onnx-tensorrt-fp16",
        "Tensorrt",
        needs.gpu,
        precision="half",
        device="gpu",
        settings={"tensorrt": True},
        has_engine=True,
    ),
    _tf_trt("tf-trt-fp16", "half"),
    _tf_trt("tf-trt-fp32", "full"),
    _tensorflow(
        "mixed-precision",
        "frozen",
        "tf_frozen",
        needs.tensorflow_gpu,
        needs.tensor_cores,
        precision="half",
        settings={"mixed_precision": True},
    ),
    _tensorflow("xla", "serving", "tf_signature", settings={"xla": True}),
    _tflite("tflite-int8", "int8", needs.user_inputs),
    _tflite("tflite-dynamic", "int8"),
    _tflite("tflite-fp16", "half"),
)


def baseline_of(request: Facts, variant: str) -> Candidate:
    """The model as people call it: a Keras model by predict(), any other as it is."""
    if request["runtime"] == "tf_keras":
        return Candidate("predict", ORIGINAL, "tf_keras", settings={"call_style": "predict"})
    return Candidate(variant, ORIGINAL, request["runtime"])


def with_threads(candidate: Candidate, threads: int) -> Candidate:
    name = f"{candidate.name}, {threads} thread{'s' * (threads > 1)}"
    return candidate._replace(name=name, settings={**candidate.settings, "threads": threads})


def with_batch(candidate: Candidate, batch: int) -> Candidate:
    return candidate._replace(name=f"{candidate.name}, batch {batch}", batch=batch)
