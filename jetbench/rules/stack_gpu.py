"""Whether TensorFlow really gets to use the GPU."""

from jetbench.causes import finding
from jetbench.record import Finding, Record
from jetbench.rules.registry import CALLING, DOCTOR, CannotCheck, Outcome, require, rule
from jetbench.rules.stack_context import (
    code,
    has_gpu,
    is_jetson,
    python_command,
    uses_cuda,
    variable,
)

_LIST_DEVICES = "from tensorflow.python.client import device_lib as d; d.list_local_devices()"


@rule("gpu-not-working", DOCTOR)
def convolution_runs_on_the_gpu(record: Record) -> Outcome:
    """A convolution runs on the GPU, with soft placement off, and gives the right result."""
    stack = record.stack
    failure = stack.get("failure", {})
    if failure.get("stage") in ("devices", "convolution"):
        return _broken(record, f"The probe failed while {failure['doing']}. {failure['message']}")
    if stack.get("gpus") == [] and stack["live"]:
        if not has_gpu(record):
            raise CannotCheck("this machine has no NVIDIA GPU")
        said = stack.get("gpu_complaints", [])
        evidence = "TensorFlow lists no GPU, so every model runs on the CPU."
        evidence += f" It logged:\n{code(*said)}" if said else ""
        return _broken(record, evidence)._replace(
            severity="error" if is_jetson(record) else "warning"
        )
    correct = require(stack, "convolution")["correct"]
    gpu = stack["gpus"][0]["name"] or "the GPU"
    if not correct:
        return _broken(record, f"A convolution on {gpu} gave a result that differs from numpy's.")
    return f"a convolution ran on {gpu} and gave the right result"


def _broken(record: Record, evidence: str) -> Finding:
    return finding(
        "gpu-not-working",
        evidence,
        fix="Mend the other findings first, as they may be the cause. To have TensorFlow name "
        "each library that it tries:\n"
        + code(f"TF_CPP_MAX_VLOG_LEVEL=1 {python_command(record)} -c '{_LIST_DEVICES}'"),
    )


@rule("gpu-hidden", DOCTOR + CALLING)
def gpu_is_visible(record: Record) -> Outcome:
    """CUDA_VISIBLE_DEVICES does not hide the GPU."""
    value = variable(record, "CUDA_VISIBLE_DEVICES")
    if value is None:
        return "CUDA_VISIBLE_DEVICES is not set" if has_gpu(record) else None
    first = value.split(",")[0].strip()  # CUDA stops at the first entry that names no device.
    is_index = first.isdecimal() and (not first.strip("0") or not is_jetson(record))
    if is_index or first.startswith(("GPU-", "MIG-")):
        return f"CUDA_VISIBLE_DEVICES={value} selects a GPU"
    evidence = f"CUDA_VISIBLE_DEVICES is {value!r}, which leaves TensorFlow no GPU."
    if has_gpu(record):
        return finding("gpu-hidden", evidence)
    return finding("gpu-hidden", f"{evidence} This machine has none anyway.", severity="info")


@rule("gpu-memory-grab", DOCTOR)
def memory_growth_is_on(record: Record) -> Outcome:
    """TensorFlow takes the board's shared memory only as it needs it."""
    if not (is_jetson(record) and uses_cuda(record)):
        return None
    value = variable(record, "TF_FORCE_GPU_ALLOW_GROWTH")
    if value == "true":
        return "TF_FORCE_GPU_ALLOW_GROWTH is true"
    state = "is not set" if value is None else f"is {value!r}, and only 'true' turns growth on"
    return finding(
        "gpu-memory-grab",
        f"TF_FORCE_GPU_ALLOW_GROWTH {state}. Unless your program sets growth or a limit itself, "
        "TensorFlow reserves most of the RAM, which the CPU shares.",
        severity="info",  # It is every board's default, and programs often see to it themselves.
    )
