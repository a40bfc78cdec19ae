"""Turns what a TensorFlow's files say into one form, the same from 1.15 on."""

import re
from typing import Dict, List, Optional, cast

from jetbench.compat import Json
from jetbench.record.types.stack import TensorFlow
from jetbench.stack.versions import major_minor, numbers, requirements

# Up to 2.22 at least, TensorFlow does not import under a later numpy, and declares no such limit.
NUMPY_LIMIT = "<2.6"
_FIRST_PYTHON_PAST_THE_LIMIT = (3, 12)
_JUDGED_PACKAGES = ("protobuf", "numpy", "h5py", "keras")
# Without any one of these, every release skips the GPU.
_NEEDED_LIBRARIES = ("cudart", "cublas", "cufft", "cusolver", "cusparse", "cudnn")


def numpy_beside_tensorflow(python_version: str) -> List[str]:
    """What to install with PyPI's TensorFlow, where pip would choose a numpy that breaks it."""
    is_at_risk = numbers(python_version) >= _FIRST_PYTHON_PAST_THE_LIMIT
    return [f"numpy{NUMPY_LIMIT}"] if is_at_risk else []


def tensorflow_facts(probed: Json, python_version: str) -> TensorFlow:
    facts = dict(probed)
    info, config = facts.pop("build_info"), facts.pop("cuda_config")
    config = {name: value.strip(' "') for name, value in config.items()}
    declared = requirements(facts.pop("requires_dist", []), python_version)
    facts["requires"] = {name: declared[name] for name in _JUDGED_PACKAGES if name in declared}
    facts["is_cuda_build"] = info.get("is_cuda_build")
    facts["is_tensorrt_build"] = info.get("is_tensorrt_build")
    if facts["is_cuda_build"]:
        # The header is more exact: build_info says "10" for 10.1 up to 2.2, and lately nothing.
        cuda = _version(
            info.get("cuda_version"), config.get("TF_CUDA_VERSION"), info.get("cuda_version_number")
        )
        cudnn = _version(
            info.get("cudnn_version"),
            config.get("TF_CUDNN_VERSION"),
            info.get("cudnn_version_number"),
        )
        facts["cuda_version"] = cuda and major_minor(cuda)
        facts["cudnn_version"] = cudnn
        facts["compute_capabilities"] = _capabilities(info, config)
        facts["libraries"] = _libraries(config, cuda, cudnn)
    return cast(TensorFlow, {name: value for name, value in facts.items() if value is not None})


def _version(*candidates: object) -> Optional[str]:
    return next((str(text) for text in candidates if numbers(str(text))), None)


def _capabilities(info: Json, config: Dict[str, str]) -> Optional[List[str]]:
    """As the build names them: sm_NN is machine code, compute_NN is machine code and PTX."""
    listed = info.get("cuda_compute_capabilities") or config.get("TF_CUDA_CAPABILITIES")
    if listed:
        names = re.findall(r"(sm_|compute_)?(\d+\.?\d)", str(listed))
        return [(kind or "compute_") + number.replace(".", "") for kind, number in names]
    # This list does not say which have PTX. By convention the last one does.
    bare = re.findall(r"\d+", config.get("TF_CUDA_COMPUTE_CAPABILITIES", ""))
    return [f"sm_{number}" for number in bare[:-1]] + [f"compute_{bare[-1]}"] if bare else None


def _libraries(config: Dict[str, str], cuda: Optional[str], cudnn: Optional[str]) -> List[str]:
    """The file names that TensorFlow asks the loader for."""
    shared_suffix = config.get("TF_CUDA_LIB_VERSION")  # CUDA 10 had one for all math libraries.
    suffixes = {
        name: config.get(f"TF_{name.upper()}_VERSION", shared_suffix) for name in _NEEDED_LIBRARIES
    }
    suffixes["cudart"] = config.get("TF_CUDART_VERSION") or _cudart_suffix(cuda)
    suffixes["cudnn"] = cudnn and cudnn.partition(".")[0]
    return [f"lib{name}.so.{suffix}" for name, suffix in suffixes.items() if suffix]


def _cudart_suffix(cuda: Optional[str]) -> Optional[str]:
    if cuda is None:
        return None
    major = numbers(cuda)[0]
    if major <= 10:
        return major_minor(cuda) if "." in cuda else None
    return "11.0" if major == 11 else str(major)


def cuda_serves(installed: str, built_for: str) -> bool:
    """CUDA 10's minor releases name their libraries apart. From 11 on, a major shares names."""
    width = min(2 if numbers(built_for) < (11,) else 1, len(numbers(built_for)))
    return numbers(installed)[:width] == numbers(built_for)[:width]
