"""Is there a TensorFlow, and was it built for this machine?"""

import re

from jetbench.causes import finding
from jetbench.record import Holds, Record
from jetbench.rules.registry import (
    SLOWS_ANYTHING,
    SLOWS_CALLS,
    CannotCheck,
    Outcome,
    is_jetson,
    required,
    rule,
)
from jetbench.rules.stack.commands import pip_install
from jetbench.rules.stack.context import has_gpu, installed, uses_cuda
from jetbench.rules.stack.wheels import install_advice, wheel_for
from jetbench.stack.versions import major_minor, numbers


def _name(record: Record) -> str:
    return f"TensorFlow {record.stack['tensorflow'].get('version', 'of unknown version')}"


def _is_no_program(record: Record) -> bool:
    """A suite's command may use another runtime, and fails by itself if it lacks one."""
    return not any(result.variant == "program" for result in record.results)


@rule("tensorflow-missing", Holds.CHECKUP, when=_is_no_program)
def tensorflow_is_installed(record: Record) -> Outcome:
    """The interpreter under test has TensorFlow."""
    python = required(record.stack)["python"]
    where = f"Python {python['version']} ({python['executable']})"
    if installed(record, "tensorflow"):
        return f"{_name(record)} on {where}"
    if is_jetson(record):
        install = install_advice(record)
    else:
        extra = "[and-cuda]" if has_gpu(record) else ""
        install = "To install it:\n" + pip_install(record, "tensorflow", extra)
    return finding(
        "tensorflow-missing",
        f"{where} finds no tensorflow package.",
        fix=f"If another interpreter has it, name that one with --python. {install}",
    )


@rule("cpu-only-wheel", SLOWS_CALLS, when=has_gpu)
def built_with_cuda(record: Record) -> Outcome:
    """TensorFlow was built with CUDA."""
    tensorflow = required(record.stack)["tensorflow"]
    if "is_cuda_build" not in tensorflow:
        raise CannotCheck("this TensorFlow has no readable build_info.py")
    if tensorflow["is_cuda_build"]:
        return f"{_name(record)} is a CUDA build"
    names = ", ".join(tensorflow["distributions"]) or "no pip package"
    evidence = f"{_name(record)} (from {names}) has is_cuda_build = False, so the GPU stays idle."
    if is_jetson(record):
        return finding("cpu-only-wheel", evidence, fix=install_advice(record))
    install = pip_install(record, "tensorflow", "[and-cuda]", without=tensorflow["distributions"])
    fix = f"To use this machine's GPU:\n{install}"
    return finding("cpu-only-wheel", evidence, fix=fix, severity="warning")


@rule("wheel-python-mismatch", Holds.CHECKUP)
def python_fits_the_wheel(record: Record) -> Outcome:
    """This Python is the one that TensorFlow's wheel, or NVIDIA's, was made for."""
    python = major_minor(required(record.stack)["python"]["version"])
    tensorflow = record.stack.get("tensorflow", {})
    tags = " ".join(tensorflow.get("wheel_tags", []))
    made_for = sorted({f"3.{minor}" for minor in re.findall(r"\bcp3(\d+)-cp", tags)})
    if made_for and python not in made_for:
        return finding(
            "wheel-python-mismatch",
            f"{_name(record)} was built for Python {made_for[0]}, and this is Python {python}.",
            fix=install_advice(record)
            if is_jetson(record)
            else "Install it for this Python:\n"
            + pip_install(record, "tensorflow", "", "--force-reinstall"),
        )
    wheel = wheel_for(record) if is_jetson(record) else None
    if wheel is None:
        return None
    if python == wheel.python:
        return f"Python {python} is this JetPack's own"
    if tensorflow and tensorflow.get("is_cuda_build") is not False:
        return None  # Someone built TensorFlow for this Python.
    return finding(
        "wheel-python-mismatch",
        f"This is Python {python}. NVIDIA builds TensorFlow for this JetPack only for Python "
        f"{wheel.python}, so pip can find nothing here but PyPI's CPU build.",
        fix=install_advice(record),
        severity=None if tensorflow else "warning",
    )


@rule("ptx-jit", SLOWS_ANYTHING, when=uses_cuda)
def has_code_for_this_gpu(record: Record) -> Outcome:
    """TensorFlow holds machine code for this GPU's compute capability."""
    tensorflow = record.stack["tensorflow"]
    if is_jetson(record) and "x86_64" in " ".join(tensorflow.get("wheel_tags", [])):
        raise CannotCheck("this TensorFlow is built for x86, so it is not the one on the board")
    built = tensorflow.get("compute_capabilities")
    if not built:
        raise CannotCheck("this TensorFlow does not list the GPUs that it was built for")
    capability = _compute_capability(record)
    major, minor = numbers(capability)
    targets = {name: divmod(int(name.partition("_")[2]), 10) for name in built}
    # On a desktop, machine code also runs on later minor revisions. CUDA excludes Tegra from that.
    oldest = (major, minor if is_jetson(record) else 0)
    if any(oldest <= target <= (major, minor) for target in targets.values()):
        return f"TensorFlow has machine code for compute capability {capability}"
    has_ptx = any(n.startswith("compute") and targets[n] <= (major, minor) for n in targets)
    effect = (
        "The driver has to compile the kernels from PTX, which can take minutes."
        if has_ptx
        else "It has no PTX that this GPU can use either, so its kernels cannot run."
    )
    return finding(
        "ptx-jit",
        f"The GPU has compute capability {capability}, and {_name(record)} was built for "
        f"{', '.join(built)}. {effect}",
        fix=install_advice(record) if is_jetson(record) else None,
        severity="warning" if has_ptx else None,
    )


def _compute_capability(record: Record) -> str:
    gpus = record.stack.get("gpus")
    known = gpus and gpus[0]["compute_capability"]
    if known or is_jetson(record):
        return str(known or required(record.board)["compute_capability"])
    required(record.stack)["gpus"]
    raise CannotCheck("TensorFlow names no GPU's compute capability")
