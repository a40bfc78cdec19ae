"""Environment variables that cost time, hide messages, or change how TensorFlow sees the GPU."""

from typing import Callable, NamedTuple, Optional

from jetbench.causes import finding
from jetbench.record import Holds, Record, contents_of
from jetbench.rules.registry import SLOWS_ANYTHING, SLOWS_CALLS, Outcome, is_jetson, required, rule
from jetbench.rules.stack.commands import code
from jetbench.rules.stack.context import has_gpu, uses_cuda, variable
from jetbench.stack.versions import numbers

_DEFAULT_JIT_CACHE_BYTES = 256 * 2**20  # The smallest default of any driver in a JetPack.


def _is_on(value: str) -> bool:
    return value.lower() in ("1", "true")


def _is_off(value: str) -> bool:
    return value.lower() in ("0", "false")


def _between(low: int, high: Optional[int] = None) -> Callable[[str], bool]:
    def test(value: str) -> bool:
        return any(low <= n and (high is None or n <= high) for n in numbers(value)[:1])

    return test


class _Switch(NamedTuple):
    name: str
    costs: Callable[[str], bool]
    severity: str  # Info where people set it on purpose and it may cost little.
    effect: str


_SWITCHES = (
    _Switch("CUDA_LAUNCH_BLOCKING", _between(1), "warning", "the CPU waits for every GPU kernel"),
    _Switch("CUDA_FORCE_PTX_JIT", _is_on, "warning", "the driver compiles every kernel anew"),
    _Switch("CUDA_CACHE_DISABLE", _is_on, "warning", "compiled kernels are lost at each exit"),
    _Switch(
        "CUDA_CACHE_MAXSIZE",
        _between(0, _DEFAULT_JIT_CACHE_BYTES - 1),
        "info",
        "the cache of compiled kernels is smaller than by default",
    ),
    _Switch("TF_CPP_MAX_VLOG_LEVEL", _between(1), "warning", "TensorFlow logs as it runs each op"),
    _Switch("TF_CPP_MIN_VLOG_LEVEL", _between(1), "info", "older releases log each op they run"),
    _Switch("TF_NUM_INTRAOP_THREADS", _between(1, 1), "warning", "each CPU op uses one core"),
    _Switch("TF_NUM_INTEROP_THREADS", _between(1, 1), "info", "independent ops take turns"),
    _Switch("OMP_NUM_THREADS", _between(1, 1), "info", "numpy's matrix products use one core"),
    _Switch("TF_DETERMINISTIC_OPS", _is_on, "info", "the fastest kernels may be ruled out"),
    _Switch("TF_CUDNN_DETERMINISTIC", _is_on, "info", "the fastest kernels may be ruled out"),
    _Switch("TF_CUDNN_USE_AUTOTUNE", _is_off, "info", "cuDNN does not look for its fastest kernel"),
    _Switch("NVIDIA_TF32_OVERRIDE", _is_off, "info", "float32 work keeps off the tensor cores"),
)


@rule("slow-environment", SLOWS_ANYTHING)
def no_variable_costs_time(record: Record) -> Outcome:
    """No environment variable slows TensorFlow down or hides its warnings."""
    environment = required(record.stack)["environment"]
    switches = list(_SWITCHES)
    if Holds.CHECKUP in contents_of(record) and has_gpu(record):
        hides = "the warnings that say why a GPU is skipped are hidden"
        switches.append(_Switch("TF_CPP_MIN_LOG_LEVEL", _between(2), "info", hides))
    found = [one for one in switches if one.costs(environment.get(one.name, "").strip())]
    if not found:
        return "no environment variable is known to slow TensorFlow down"
    return finding(
        "slow-environment",
        "\n".join(f"{one.name}={environment[one.name]}: {one.effect}." for one in found),
        fix="Unless you need them, remove them, also from any Dockerfile or shell profile:\n"
        + code("unset " + " ".join(one.name for one in found)),
        severity="warning" if any(one.severity == "warning" for one in found) else "info",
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
