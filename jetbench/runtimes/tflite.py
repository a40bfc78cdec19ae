"""TFLite, which runs on the CPU only."""

from typing import List

from jetbench.models import Format
from jetbench.record.types.stack import Stack
from jetbench.runtimes.description import Candidate, Conditions, Form, Need, Runtime
from jetbench.runtimes.installed import Package
from jetbench.runtimes.tensorflow import needs_tensorflow_model
from jetbench.stack.versions import numbers


def _pins(stack: Stack) -> List[str]:
    python = numbers(stack["python"]["version"])
    if python < (3, 8):  # PyPI has none for Python 3.6.
        return []
    # 2.13 is the last tflite-runtime whose aarch64 wheel loads on JetPack 5.
    return ["tflite-runtime==2.13.0" if python < (3, 10) else "ai-edge-litert==2.1.2"]


def _candidate(rank: int, name: str, precision: str, *more: Need) -> Candidate:
    return Candidate(name, name, "lite", rank, (needs_tensorflow_model, *more), precision, "cpu")


_FLOAT = Form("lite", "serving", {"weights": "float32"})
_SMALLER = _FLOAT._replace(only_after="tflite")
_FORMAT = Format("tflite", "TFLite", "lite", "tflite", ".tflite", (".tflite",))
RUNTIME = Runtime(
    "tflite",
    order=2,
    formats=[
        _FORMAT._replace(
            matches=lambda _, head: head[4:8] == b"TFL3", damage="not a valid [Ff]latbuffer"
        )
    ],
    forms={
        "tflite": _FLOAT,
        "tflite-fp16": _SMALLER._replace(options={"weights": "float16"}),
        "tflite-dynamic": _SMALLER._replace(options={"weights": "int8"}),
        "tflite-int8": _SMALLER._replace(options={"weights": "int8", "calibrate": True}),
    },
    candidates=(
        _candidate(35, "tflite", "full"),
        _candidate(45, "tflite-int8", "int8", Conditions.lacks_calibration)._replace(
            is_calibrated=True
        ),
        _candidate(61, "tflite-dynamic", "int8"),
        _candidate(62, "tflite-fp16", "half"),
    ),
    runs_on=Package("A TFLite runtime", ("ai_edge_litert", "tflite_runtime"), _pins),
    tracer="lite",
    if_missing={"tensorflow": "TFLite runtime or TensorFlow"},
)
