"""A native TensorRT engine, built from ONNX and run through Polygraphy."""

from typing import Optional

from jetbench.runtimes.description import Candidate, Conditions, Form, Runtime
from jetbench.runtimes.installed import Package
from jetbench.runtimes.onnx import TF2ONNX, needs_onnx_model
from jetbench.stack.versions import numbers

POLYGRAPHY = Package("Polygraphy", ("polygraphy",), lambda _: ["polygraphy==0.49.26"])
_OLDEST_FOR_POLYGRAPHY = (8, 5)  # Of any release on PyPI.


def _has_tensorrt(at: Conditions) -> Optional[str]:
    answers = at.installed.answers
    if "tensorrt" not in answers:
        why = answers.get("tensorrt_error", "a venv needs --system-site-packages to see JetPack's")
        return f"this Python cannot import tensorrt ({why})"
    is_old = numbers(answers["tensorrt"]) < _OLDEST_FOR_POLYGRAPHY
    if is_old and not at.installed.own_module(POLYGRAPHY):
        return (
            f"PyPI has no Polygraphy for TensorRT {answers['tensorrt']}; install the one in "
            "tools/Polygraphy of that release's source"
        )
    return at.installed.lacks(POLYGRAPHY)


_NEEDS = (Conditions.lacks_gpu, _has_tensorrt, needs_onnx_model)
_FP16 = Candidate("tensorrt-fp16", "tensorrt", "tensorrt_engine", 20, _NEEDS, "half", "gpu")
RUNTIME = Runtime(
    "tensorrt",
    order=4,
    forms={"tensorrt": Form("tensorrt_engine", "onnx", package=POLYGRAPHY)},
    candidates=[_FP16._replace(has_engine=True)],
    runs_on=POLYGRAPHY,
    converts_with=[TF2ONNX],
    converts_from=["onnx"],
    system_modules=["tensorrt"],
    questions={"tensorrt": "__version__"},
)
