"""Native TensorRT engines, built from ONNX by the board's own trtexec."""

import os
import re
from typing import List, Optional

from jetbench.models import Format
from jetbench.models.engine_files import ENDINGS, is_engine
from jetbench.record.types.details import TensorRt
from jetbench.runtimes.description import PREPARED, Candidate, Conditions, Form, Need, Runtime
from jetbench.runtimes.installed import Installed, Package, cache_folder
from jetbench.runtimes.onnx import ONNX, TF2ONNX, needs_onnx_library, needs_onnx_model
from jetbench.stack.versions import numbers

FOR_THE_PARSER = "tensorrt-onnx"
DLA_LIBRARY_PACKAGE, WHOLE_JETPACK = "nvidia-l4t-dla-compiler", "nvidia-jetpack"
_FIRST_WITHOUT_PRECISION_FLAGS = (11,)
_PRECISIONS = {"fp32": "full", "fp16": "half", "int8": "int8"}


def missing_packages(found: TensorRt) -> List[str]:
    """Those of JetPack's that would mend what the probe found."""
    error = found.get("error", "")
    if "libnvdla_compiler" in error:
        return [DLA_LIBRARY_PACKAGE]
    if "cannot open shared object" in error or "libcudart" in error:
        return [WHOLE_JETPACK]
    bindings = ["python3-libnvinfer"] * ("No module named 'tensorrt'" in error)
    return ["libnvinfer-bin"] * (found.get("trtexec", "") is None) + bindings


def fault_in(found: TensorRt) -> Optional[str]:
    """Why no engine can be built and run here."""
    packages = " and ".join(missing_packages(found))
    remedy = f"; install JetPack's {packages}" if packages else ""
    if "error" in found:
        return f"TensorRT does not load ({found['error']}){remedy}"
    if packages:
        return f"there is no trtexec{remedy}"
    release = ".".join(map(str, found["trtexec_release"]))
    if numbers(release) != numbers(found["version"])[:2]:
        return (
            f"{found['trtexec']} is of TensorRT {release}, and this Python's bindings are of "
            f"{found['version']}, which would refuse its engines"
        )
    return None


def timing_cache_of(installed: Installed) -> str:
    """One file for each release and module, since TensorRT refuses any other's timings."""
    facts = [installed.tensorrt.get("version"), *(installed.gpu or {}).values()]
    name = "-".join(re.findall(r"[A-Za-z\d.]+", str(facts)))
    return os.path.join(cache_folder("tensorrt"), f"{name}.timings.gz")


def _has_tensorrt(at: Conditions) -> Optional[str]:
    return at.lacks_gpu() or fault_in(at.installed.tensorrt)


def _takes_a_precision(at: Conditions) -> Optional[str]:
    is_late = numbers(at.installed.tensorrt["version"]) >= _FIRST_WITHOUT_PRECISION_FLAGS
    return "from TensorRT 11, an engine has the precision of its ONNX file" if is_late else None


def _computes_in_int8(at: Conditions) -> Optional[str]:
    capability = (at.installed.gpu or {})["capability"]
    has_it = capability >= [7, 0] or capability == [6, 1]
    return None if has_it else "this GPU has no INT8 arithmetic"


def _has_a_dla(at: Conditions) -> Optional[str]:
    return None if at.installed.tensorrt["dla_cores"] else "this module has no DLA"


def _candidate(rank: int, precision: str, *more: Need, dla: bool = False) -> Candidate:
    needs = [_has_tensorrt, *[_has_a_dla] * dla, *more, needs_onnx_model, needs_onnx_library]
    name = f"tensorrt-{'dla-' * dla}{precision}"
    candidate = Candidate(name, name, "tensorrt_engine", rank, needs, _PRECISIONS[precision], "gpu")
    return candidate._replace(has_engine=True, is_calibrated=precision == "int8")


def _form(precision: str, dla: bool = False) -> Form:
    recipe = {"precision": precision, "dla": dla}
    return Form("tensorrt_engine", FOR_THE_PARSER, recipe, is_build=True)


_INT8 = (_takes_a_precision, _computes_in_int8, Conditions.lacks_calibration)
_ENGINE = Format("engine", "TensorRT engine", "tensorrt_engine", "tensorrt", ".engine", ENDINGS)
RUNTIME = Runtime(
    "tensorrt",
    order=4,
    formats=[_ENGINE._replace(matches=is_engine)],
    forms={
        FOR_THE_PARSER: Form("tensorrt_onnx", "onnx", package=TF2ONNX, also_needs=ONNX),
        **{f"tensorrt-{precision}": _form(precision) for precision in _PRECISIONS},
        **{f"tensorrt-dla-{precision}": _form(precision, True) for precision in ("fp16", "int8")},
    },
    # FP32 is the quickest to build, and shows whether the others are worth their wait.
    candidates=(
        _candidate(15, "fp32"),
        _candidate(16, "fp16", _takes_a_precision),
        _candidate(17, "int8", *_INT8),
        _candidate(18, "fp16", _takes_a_precision, dla=True),
        _candidate(19, "int8", *_INT8, dla=True),
    ),
    runs_on=Package("TensorRT", ("tensorrt",), lambda _: [], is_the_systems=True),
    converts_with=[TF2ONNX, ONNX],
    tracer="tensorrt_engine",
    converts_from=["onnx", PREPARED],
    probe="probe_tensorrt",
    if_missing={"tensorrt": "TensorRT bindings (JetPack's package python3-libnvinfer)"},
)
