"""ONNX Runtime, and tf2onnx, which converts for it."""

from typing import Any, List, Optional

from jetbench.models import Format
from jetbench.record.types.stack import Stack
from jetbench.runtimes.description import PREPARED, Candidate, Conditions, Form, Need, Runtime
from jetbench.runtimes.installed import Package
from jetbench.runtimes.tensorflow import needs_tensorflow_model
from jetbench.stack.versions import numbers


def _pins(stack: Stack) -> List[str]:
    """The runtime, the converter, and what that needs."""
    python = numbers(stack["python"]["version"])
    if python < (3, 8):
        of_tf2onnx = ["onnx==1.11.0", "packaging==21.3", "pyparsing==3.0.9"]
        return ["onnxruntime==1.10.0", "tf2onnx==1.14.0", *of_tf2onnx]
    # With no numpy to go by, Python decides: 1.19.2 has no wheel for 3.13.
    if numbers(stack.get("numpy", {}).get("version")) < (2,) and python < (3, 13):
        return ["onnxruntime==1.19.2", "tf2onnx==1.16.1", "onnx==1.17.0"]
    return ["onnxruntime==1.23.2", "tf2onnx==1.17.0", "onnx==1.19.1"]


def _quantiser_pins(stack: Stack) -> List[str]:
    """What onnxruntime.quantization imports, with those that TensorFlow would have brought."""
    runtime, _, *of_onnx = _pins(stack)
    if runtime.endswith("==1.10.0"):
        return [*of_onnx, "protobuf==3.19.6", "typing-extensions==4.1.1", "six==1.16.0"]
    pins = [*of_onnx, "protobuf==4.25.8", "packaging==24.2", "sympy==1.12.1", "mpmath==1.3.0"]
    newer = ["typing-extensions==4.15.0", "ml-dtypes==0.5.3"]
    return pins if runtime.endswith("==1.19.2") else pins + newer


TF2ONNX = Package("tf2onnx", ("tf2onnx",), lambda stack: _pins(stack)[1:], for_tensorflow=True)
ONNX_RUNTIME = Package("ONNX Runtime", ("onnxruntime",), lambda stack: _pins(stack)[:1])
_QUANTISER = Package("ONNX's quantiser", ("sympy",), _quantiser_pins, companion="onnx")
ONNX = Package("the onnx library", ("onnx",), _quantiser_pins, for_tensorflow=False)


def needs_onnx_model(at: Conditions) -> Optional[str]:
    if at.model_format in ("onnx", PREPARED):
        return None
    return needs_tensorflow_model(at) or at.installed.lacks(TF2ONNX)


def needs_onnx_library(at: Conditions) -> Optional[str]:
    """To edit the user's own file. tf2onnx brings it, and a prepared folder has been edited."""
    return at.installed.lacks(ONNX) if at.model_format == "onnx" else None


def _infers_shapes(at: Conditions) -> Optional[str]:
    return at.installed.lacks(ONNX) if at.model_format in ("onnx", PREPARED) else None


def _candidate(rank: int, name: str, provider: str, *more: Need, **fields: Any) -> Candidate:
    def has_provider(at: Conditions) -> Optional[str]:
        found = at.installed.answers.get("onnx", {})
        if "providers" not in found:
            lack = at.installed.lacks(ONNX_RUNTIME)
            return lack or f"ONNX Runtime does not load ({found['error']})"
        has_it = f"{provider}ExecutionProvider" in found["providers"]
        return None if has_it else f"this ONNX Runtime has no {provider} provider"

    needs = (*more, needs_onnx_model, has_provider, *[_infers_shapes] * (provider == "Tensorrt"))
    return Candidate(name, fields.pop("form", "onnx"), "onnx_runtime", rank, needs, **fields)


def _quantiser(at: Conditions) -> Optional[str]:
    return at.installed.lacks(_QUANTISER)


# Left to themselves, older releases take every second core for a hyperthread.
_ON_THE_CPU: Any = {"device": "cpu", "settings": {"all_cores": True}}
_INT8: Any = {**_ON_THE_CPU, "form": "onnx-int8", "precision": "int8", "is_calibrated": True}
_FORMAT = Format("onnx", "ONNX", "onnx_runtime", "onnx", ".onnx", (".onnx",), protobuf_field=7)
_ENGINE: Any = {
    "form": "onnx-tensorrt-fp16",
    "precision": "half",
    "settings": {"tensorrt": True},
    "has_engine": True,
}
RUNTIME = Runtime(
    "onnx",
    order=3,
    formats=[_FORMAT._replace(damage="INVALID_PROTOBUF")],
    forms={
        "onnx": Form("onnx_file", "frozen", package=TF2ONNX, also_reads="graph_def"),
        "onnx-int8": Form("onnx_int8", "onnx", package=_QUANTISER, also_needs=ONNX_RUNTIME),
        "onnx-tensorrt-fp16": Form(
            "onnx_engines", "onnx", package=TF2ONNX, also_needs=ONNX, is_build=True
        ),
    },
    candidates=(
        _candidate(22, "onnx-cuda", "CUDA", Conditions.lacks_gpu, device="gpu"),
        _candidate(30, "onnx-cpu", "CPU", **_ON_THE_CPU),
        _candidate(40, "onnx-int8", "CPU", Conditions.lacks_calibration, _quantiser, **_INT8),
        _candidate(
            21, "onnx-tensorrt-fp16", "Tensorrt", Conditions.lacks_gpu, device="gpu", **_ENGINE
        ),
    ),
    runs_on=ONNX_RUNTIME,
    converts_with=[TF2ONNX, _QUANTISER],
    converts_from=["onnx", PREPARED],
    probe="probe_onnx_runtime",
    tracer="onnx_runtime",
    if_missing={"onnxruntime": "onnxruntime"},
)
