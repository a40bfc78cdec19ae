"""CUDA and cuDNN against what TensorFlow was built for."""

from typing import Optional

from jetbench.causes import finding
from jetbench.record import Finding, Record
from jetbench.record.types.stack import LibraryName
from jetbench.rules.registry import SLOWS_CALLS, CannotCheck, Outcome, is_jetson, required, rule
from jetbench.rules.stack.commands import pip_install
from jetbench.rules.stack.context import has_gpu, release_of, uses_cuda, version_of
from jetbench.rules.stack.wheels import built_with_cudnn, install_advice, library_serves
from jetbench.stack.build import cuda_serves
from jetbench.stack.versions import numbers

_FIRST_WITH_CUDA_EXTRA = (2, 14)
INSTALL_JETPACK = (
    "    sudo apt-get update && sudo apt-get install nvidia-jetpack\n"
    "Read apt's summary before you agree: it takes 6 to 11 GB or more, which can overfill a 16 GB "
    "eMMC, and on JetPack 7 it can replace Docker and stop its containers."
)


def _installed(record: Record, library: LibraryName) -> str:
    return "{version} ({source})".format(**record.stack[library])


@rule("wheel-jetpack-mismatch", SLOWS_CALLS)
def built_for_this_jetpack(record: Record) -> Outcome:
    """TensorFlow was built for this JetPack's CUDA and cuDNN."""
    if not is_jetson(record) or not required(record.stack)["tensorflow"].get("is_cuda_build"):
        return None
    tensorflow = record.stack["tensorflow"]
    cuda, cudnn = tensorflow.get("cuda_version"), tensorflow.get("cudnn_version")
    clashes = []
    if cuda and "cuda" in record.stack and not cuda_serves(version_of(record, "cuda"), cuda):
        clashes.append(f"CUDA {cuda}, but the board has {_installed(record, 'cuda')}")
    if cudnn and "cudnn" in record.stack and release_of(record, "cudnn")[0] != numbers(cudnn)[0]:
        clashes.append(f"cuDNN {cudnn}, but the board has {_installed(record, 'cudnn')}")
    if clashes:
        evidence = "\n".join(f"TensorFlow was built for {clash}." for clash in clashes)
        return finding("wheel-jetpack-mismatch", evidence, fix=install_advice(record))
    if not cuda:
        raise CannotCheck("this TensorFlow does not say which CUDA it was built for")
    return f"TensorFlow was built for CUDA {cuda}, and the board has {version_of(record, 'cuda')}"


@rule("cudnn-version-mismatch", SLOWS_CALLS, when=uses_cuda)
def cudnn_is_new_enough(record: Record) -> Outcome:
    """cuDNN has the major version that TensorFlow was built with, and no older minor."""
    have, need = version_of(record, "cudnn"), built_with_cudnn(record)
    if not need:
        raise CannotCheck("this TensorFlow does not say which cuDNN it was built with")
    if library_serves(have, need):
        return f"TensorFlow was built with cuDNN {need}, and {have} is installed"
    if is_jetson(record) and numbers(have)[0] != numbers(need)[0]:
        return None  # That is wheel-jetpack-mismatch.
    return finding(
        "cudnn-version-mismatch",
        f"TensorFlow was built with cuDNN {need}, but {_installed(record, 'cudnn')} is installed, "
        "so convolutions cannot run on the GPU.",
        fix=install_advice(record) if is_jetson(record) else _desktop_fix(record),
    )


@rule("cuda-libs-missing", SLOWS_CALLS)
def cuda_libraries_are_present(record: Record) -> Outcome:
    """Every CUDA library that TensorFlow loads is where the loader looks."""
    if not has_gpu(record) or not required(record.stack)["tensorflow"].get("is_cuda_build"):
        return None
    if record.stack.get("gpus") and record.stack["live"]:
        return "TensorFlow loaded its CUDA libraries"
    needed, loader = record.stack["tensorflow"]["libraries"], record.stack["loader"]
    if not needed:
        raise CannotCheck("this TensorFlow does not say which CUDA libraries it needs")
    missing = [name for name in needed if name not in loader["libraries"]]
    if not missing:
        return f"found {', '.join(needed)}"
    if not loader["complete"]:
        raise CannotCheck(f"the given folder lacks {missing[0]}, which the board may still have")
    if is_jetson(record) and isinstance(_jetpack_outcome(record), Finding):
        return None  # The libraries are there. It is the wheel that asks for the wrong ones.
    evidence = f"TensorFlow needs {', '.join(missing)}: missing or empty on the loader's path."
    if "cuda" in record.stack:
        evidence += f" The installed CUDA is {_installed(record, 'cuda')}."
    fix = _jetson_fix(record) if is_jetson(record) else _desktop_fix(record)
    return finding("cuda-libs-missing", evidence, fix=fix)


def _jetpack_outcome(record: Record) -> Outcome:
    try:
        return built_for_this_jetpack(record)
    except CannotCheck:
        return None


def _jetson_fix(record: Record) -> str:
    if not record.board.get("in_container"):
        return f"Install JetPack's libraries:\n{INSTALL_JETPACK}"
    if record.board.get("jetpack_major") == 4:
        return (
            "JetPack 4 mounts CUDA from the host. Start the container with --runtime nvidia, "
            f"after running this on the host:\n{INSTALL_JETPACK}"
        )
    return (
        "From JetPack 5 on, CUDA and cuDNN must be inside the image. Build on one that has them, "
        "such as nvcr.io/nvidia/l4t-jetpack, and start it with --runtime nvidia."
    )


def _desktop_fix(record: Record) -> Optional[str]:
    tensorflow = record.stack["tensorflow"]
    if numbers(tensorflow.get("version")) >= _FIRST_WITH_CUDA_EXTRA:
        return "Let pip install the libraries that this TensorFlow was built with:\n" + pip_install(
            record, "tensorflow", f"[and-cuda]=={tensorflow['version']}"
        )
    if "cuda_version" in tensorflow and "cudnn_version" in tensorflow:
        return (
            "Install CUDA {cuda_version} and cuDNN {cudnn_version}, and put their folders on "
            "LD_LIBRARY_PATH.".format(**tensorflow)
        )
    return None
