"""How the environment presents the GPU to TensorFlow."""

from jetbench.causes import finding
from jetbench.record import Record
from jetbench.record.contents import Holds
from jetbench.rules.registry import SLOWS_CALLS, Outcome, rule
from jetbench.rules.stack.context import (
    has_gpu,
    is_jetson,
    uses_cuda,
    variable,
)


@rule("gpu-hidden", SLOWS_CALLS)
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


@rule("gpu-memory-grab", Holds.CHECKUP)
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
