"""What only running the stack can tell: whether it imports, how fast, and whether the GPU works."""

import re

from jetbench.launch import Trial, run_worker
from jetbench.record.types.stack import ProbeFailure, Stack

RUNTIME_FACTS = ("import_s", "gpus", "convolution", "late_imports")
_STAGES = {
    "numpy": "importing numpy",
    "protobuf": "importing protobuf",
    "import": "importing TensorFlow",
    "devices": "starting the GPU",
    "convolution": "running a convolution on the GPU",
    "late-imports": "importing cv2 or sklearn after TensorFlow",
}
# Only the lines that say why a GPU was skipped. Their neighbours hold the host's name.
_GPU_COMPLAINT = re.compile(
    r"(?:Could not (?:load dynamic|dlopen) library '(?!libnvinfer)|Cannot dlopen some GPU"
    r"|failed call to cuInit|Ignoring visible gpu|NvRm\w+ failed).*"
)


def probe_runtime(
    python: str, stack: Stack, *, numpy_only: bool, convolve: bool, timeout_s: float
) -> None:
    """Add to `stack` all that the worker learnt, even if it then died."""
    arguments = {"numpy_only": numpy_only, "convolve": convolve, "device_type": "GPU"}
    # The user may have silenced the very lines that say why a GPU was skipped.
    trial = run_worker(
        python, "probe_runtime", arguments, timeout_s, environment={"TF_CPP_MIN_LOG_LEVEL": "0"}
    )
    reports = trial.reports
    if "numpy" in trial.phases and "numpy" in stack:
        stack["numpy"]["imports"] = True
    if "import" in trial.phases:
        stack["import_s"] = trial.phases["numpy"].seconds + trial.phases["import"].seconds
    if "version" in reports:
        stack["tensorflow"].setdefault("version", reports["version"])
    if reports.get("linked_tensorrt"):
        stack["tensorflow"]["tensorrt_version"] = reports["linked_tensorrt"]
    if "devices" in reports:
        stack["gpus"] = reports["devices"]
    for name in ("convolution", "late_imports"):
        if name in reports:
            stack[name] = reports[name]
    if trial.failure:
        note_failure(stack, trial, trial.current_phase or "import")
    elif stack.get("gpus") == []:
        stack["gpu_complaints"] = list(dict.fromkeys(_GPU_COMPLAINT.findall(trial.output)))


def note_failure(stack: Stack, trial: Trial, stage: str) -> None:
    assert trial.failure
    kind, message, signal = trial.failure
    stack["failure"] = ProbeFailure(
        stage=stage, doing=_STAGES[stage], kind=kind, message=message, signal=signal
    )
    stack["failure_output"] = trial.output
